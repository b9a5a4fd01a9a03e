/* Turns a symbol into a name short enough for a column. */
#ifndef NATIVE_DEMANGLE_H
#define NATIVE_DEMANGLE_H

#include <stddef.h>

/* A C++ name keeps its scopes, and loses its return type, parameters and template arguments. */
void demangle(const char *symbol, char *name, size_t size);

#endif
