/* Shortening the name of a frame or a class, so that what finds it in the source stays. */
#ifndef SRC_BASE_CODE_NAME_H
#define SRC_BASE_CODE_NAME_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Drops folders, parameters, package, module and offset, file and class, in that order, until the
 * name has at most `cells` characters. The function and the line stay, even if that is too many.
 * Returns `out`.
 */
const char *code_name_shorten(char *out, size_t size, const char *text, int cells);
/* Whether two frames are of one function, at whatever line. */
bool code_name_same_function(const char *a, const char *b);

#endif
