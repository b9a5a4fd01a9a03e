#include "src/base/pairs.h"

#include <string.h>

const char *pairs_find(const struct pairs *pairs, const char *name)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (strcmp(pairs->at[i].name, name) == 0)
            return pairs->at[i].value;
    return NULL;
}

struct pairs pairs_copy(const struct pairs *pairs, struct arena *arena)
{
    struct pairs copy = {.at = arena_array(arena, pairs->count, sizeof *pairs->at),
                         .count = pairs->count};
    for (size_t i = 0; i < pairs->count; i++)
        copy.at[i] = (struct pair){.name = arena_text(arena, pairs->at[i].name),
                                   .value = arena_text(arena, pairs->at[i].value)};
    return copy;
}
