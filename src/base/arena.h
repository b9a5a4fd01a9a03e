/* Many small allocations that are freed together. Zeroed memory is an empty arena. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

struct arena {
    struct arena_block *blocks;
};

/* Zeroed room for `count` elements. */
void *arena_array(struct arena *arena, size_t count, size_t size);
/* A copy of the text; NULL for NULL. */
const char *arena_text(struct arena *arena, const char *text);
const char *arena_join(struct arena *arena, const char *first, const char *second);
void arena_free(struct arena *arena);

#endif
