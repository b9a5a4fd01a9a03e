/* Why something failed, as one line for the user: the cause, and the cure where there is one. */
#ifndef SRC_BASE_PROBLEM_H
#define SRC_BASE_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct problem {
    char text[4096];
};

/* Returns false, so that a failing function can end with it. An argument may be the old text. */
bool problem_set(struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints "gctop: MESSAGE" to standard error. Not for text from a target, which needs escaping. */
void problem_tell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The monitor cannot go on without memory, so these end it instead of returning NULL. */
void *must(void *allocated) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
