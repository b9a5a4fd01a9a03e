#include "src/base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

struct arena_block {
    struct arena_block *next;
    max_align_t bytes[];
};

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = must(calloc(1, sizeof *block + count * size));
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

const char *arena_text(struct arena *arena, const char *text)
{
    return text ? arena_join(arena, text, "") : NULL;
}

const char *arena_join(struct arena *arena, const char *first, const char *second)
{
    char *joined = arena_array(arena, strlen(first) + strlen(second) + 1, 1);
    stpcpy(stpcpy(joined, first), second);
    return joined;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block; (block = arena->blocks); free(block))
        arena->blocks = block->next;
}
