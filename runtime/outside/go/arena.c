#include "runtime/outside/go/arena.h"

#include "runtime/common/maps.h"

struct search {
    uint64_t inside;
    struct memory_range *range;
};

static bool is_found(const struct search *search)
{
    return search->inside >= search->range->start && search->inside < search->range->end;
}

static bool extend_run(void *context, const struct mapping *mapping)
{
    const struct search *search = context;
    bool continues = !mapping->inode && mapping->start == search->range->end;
    if (!continues && is_found(search))
        return false;
    search->range->start = continues ? search->range->start : mapping->start;
    search->range->end = mapping->end;
    return true;
}

/* The heap is one run of mappings, far from all others. The first goroutine lies in it. */
bool go_arena_find(const struct go_program *program, struct memory_range *range)
{
    struct remote *remote = program->remote;
    struct search search = {
        .inside = remote_word(remote, remote_word(remote, program->globals[GO_GOROUTINES])),
        .range = range};
    *range = (struct memory_range){.name = "Go heap and stacks"};
    return maps_each_in(remote->maps, extend_run, &search) && is_found(&search);
}
