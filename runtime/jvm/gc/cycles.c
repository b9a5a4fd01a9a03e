#include "runtime/jvm/gc/cycles.h"

#include <stdio.h>
#include <string.h>

struct cycle *cycles_find(struct cycles *cycles, int64_t id)
{
    for (struct cycle *cycle = cycles->all; cycle < cycles->all + MAX_CYCLES; cycle++)
        if (cycle->open && cycle->id == id)
            return cycle;
    return NULL;
}

struct cycle *cycles_get(struct cycles *cycles, int64_t id, uint64_t at_ns)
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
    *place = (struct cycle){.open = true,
                            .id = id,
                            .began_ns = at_ns,
                            .reclaimed_bytes = GCTOP_UNKNOWN,
                            .after_bytes = GCTOP_UNKNOWN};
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

static bool is_kind(const struct cycle *cycle, const char *kind)
{
    return strcmp(cycle->kind, kind) == 0;
}

/* Notes how far the heap is now known to be free of garbage. */
static void note_progress(struct gc_totals *totals, const struct cycle *cycle, uint64_t ended_ns,
                          bool whole)
{
    bool young = is_kind(cycle, "young") || is_kind(cycle, "mixed");
    bool marks_all = !young && !is_kind(cycle, "minor") && !strstr(cycle->cause, "Undo");
    /* G1's marking frees little by itself: the mixed collections after it do that. */
    bool frees_later = is_kind(cycle, "concurrent") && totals->family == G1;
    if (cycle->after_bytes != GCTOP_UNKNOWN && !frees_later)
        gc_totals_set_left(totals, cycle->after_bytes, whole);
    /* A minor collection of ZGC keeps what is weakly referenced. */
    if (young || marks_all)
        count_raise(&totals->swept_up_to_ns, cycle->began_ns);
    if (marks_all)
        count_set(&totals->marked_ns, ended_ns);
    if (!frees_later && !cycle->precedes_mixed)
        count_set(&totals->floor_marked_ns, count_get(&totals->marked_ns));
}

void cycles_close(struct cycles *cycles, struct cycle *cycle, uint64_t ended_ns, bool whole)
{
    struct collector *collector = cycles->totals->collector;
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
    if (ended_ns && !cycle->aborted)
        note_progress(cycles->totals, cycle, ended_ns, whole);
}
