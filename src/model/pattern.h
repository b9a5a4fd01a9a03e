/* A filter as it is typed on the screen: "a|b" keeps rows with either text, and "!a" hides. */
#ifndef SRC_MODEL_PATTERN_H
#define SRC_MODEL_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

enum { PATTERN_BYTES = 256 };

/* Zeroed memory is an empty one, which keeps every row. */
struct pattern {
    char text[PATTERN_BYTES];
    char terms[PATTERN_BYTES + 1]; /* each ends with a NUL, and an empty one ends them */
};

void pattern_set(struct pattern *pattern, const char *text);
/* The term after `term`, or with NULL the first; NULL after the last. One that hides keeps its "!".
 */
const char *pattern_next(const struct pattern *pattern, const char *term);
/* These take NULL as an empty pattern. */
size_t pattern_count_wanted(const struct pattern *pattern);
bool pattern_excludes(const struct pattern *pattern);

#endif
