/* Texts by name, in the order in which they were given. */
#ifndef BASE_PAIRS_H
#define BASE_PAIRS_H

#include "src/base/arena.h"

struct pairs {
    struct pair {
        const char *name, *value;
    } * at;
    size_t count;
};

/* The value under a name, or NULL. */
const char *pairs_find(const struct pairs *pairs, const char *name);
struct pairs pairs_copy(const struct pairs *pairs, struct arena *arena);

#endif
