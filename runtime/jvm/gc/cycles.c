#include "runtime/jvm/gc/cycles.h"

#include <stdio.h>

struct cycle *cycles_find(struct cycles *cycles, int64_t id)
{
    for (struct cycle *cycle = cycles->all; cycle < cycles->all + MAX_CYCLES; cycle++)
        if (cycle->open && cycle->id == id)
            return cycle;
    return NULL;
}

struct cycle *cycles_get(struct cycles *cycles, int64_t id)
{
    struct cycle *place = cycles_find(cycles, id);
    if (place)
        return place;
    place = cycles->all;
    for (struct cycle *cycle = cycles->all; cycle < cycles->all + MAX_CYCLES; cycle++)
        if (place->open && (!cycle->open || cycle->id < place->id))
            place = cycle;
    if (place->open)
        cycles_close(cycles, place, 0, false);
    *place =
        (struct cycle){true, id, .reclaimed_bytes = GCTOP_UNKNOWN, .after_bytes = GCTOP_UNKNOWN};
    return place;
}

void cycle_name(struct cycle *cycle, const char *kind, const char *cause)
{
    cycle->kind = kind;
    snprintf(cycle->cause, sizeof cycle->cause, "%s", cause);
}

void cycle_reclaimed(struct cycle *cycle, uint64_t bytes)
{
    cycle->reclaimed_bytes =
        (cycle->reclaimed_bytes == GCTOP_UNKNOWN ? 0 : cycle->reclaimed_bytes) + bytes;
}

void cycles_close(struct cycles *cycles, struct cycle *cycle, uint64_t ended_ns, bool whole)
{
    struct collector *collector = cycles->collector;
    cycle->open = false;
    if (!cycle->kind)
        return;
    struct collection collection = {.time_ns = cycle->pause_ns + cycle->concurrent_ns,
                                    .pause_ns = cycle->pause_ns,
                                    .reclaimed_bytes = cycle->reclaimed_bytes,
                                    .ended_ns = ended_ns};
    collection_add_reason(&collection, collector_reason(collector, cycle->kind, cycle->cause));
    collector_count(collector, &collection);
    collector_finish(collector, &collection);
    if (whole && cycle->after_bytes != GCTOP_UNKNOWN) {
        count_set(&collector->live_bytes, cycle->after_bytes);
        collector_knows(collector, KNOWS_LIVE);
    }
}
