/* Turns a symbol into a name short enough for a column. */
#ifndef OUTSIDE_DEMANGLE_H
#define OUTSIDE_DEMANGLE_H

#include <stddef.h>

/* A C++ or Rust name keeps its scopes, and loses its return type, parameters and template
 * arguments. */
void demangle(const char *symbol, char *name, size_t size);

#endif
