/* A set of strings. Zeroed memory is an empty one. */
#ifndef BASE_NAME_SET_H
#define BASE_NAME_SET_H

#include <stdbool.h>
#include <stddef.h>

struct name_set {
    void *tree;
    size_t count;
};

/* Adds a copy. False if it was there already. */
bool name_set_add(struct name_set *set, const char *name);
bool name_set_has(const struct name_set *set, const char *name);
void name_set_clear(struct name_set *set);

#endif
