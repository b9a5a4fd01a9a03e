/* Redirects the calls that the loaded modules make to a function of another module. */
#ifndef NATIVE_IMPORTS_H
#define NATIVE_IMPORTS_H

#include <stdint.h>

/* The function that the module loaded at `bias` is to call in place of a symbol, or NULL. */
typedef void *import_replacement(const char *symbol, uintptr_t bias);

void imports_redirect(import_replacement *replacement);

#endif
