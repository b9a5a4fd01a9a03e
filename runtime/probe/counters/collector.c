#include "runtime/probe/counters/collector.h"

#include <string.h>

static const char *const group_names[] = {"mark", "sweep", "compact", "other"};

void collector_clear(struct collector *collector)
{
    uint64_t known = count_get(&collector->known);
    memset(collector, 0, offsetof(struct collector, reasons));
    count_set(&collector->known, known & ~(uint64_t)(KNOWS_LIVE | KNOWS_FLOOR | KNOWS_LIMIT));
    for (size_t i = 0; i < MAX_REASONS + MAX_PHASES; i++) {
        struct collector_row *row =
            i < MAX_REASONS ? &collector->reasons[i] : &collector->phases[i - MAX_REASONS];
        row->count = row->time_ns = row->max_ns = row->reclaimed_bytes = 0;
    }
    collector->last_seq = 0;
}

void collector_knows(struct collector *collector, unsigned figures)
{
    if ((count_get(&collector->known) & figures) != figures)
        atomic_fetch_or(&collector->known, figures);
}

/* Rows fill from the front, so they keep the order in which the runtime first named them. */
static int find_row(struct collector_row *rows, int count, uint64_t hash, const char *kind,
                    const char *name, bool stw)
{
    for (int i = 0; i < count; i++) {
        uint64_t seen = count_get(&rows[i].hash);
        if (!seen && atomic_compare_exchange_strong(&rows[i].hash, &seen, hash)) {
            strncat(rows[i].kind, kind, sizeof rows[i].kind - 1);
            strncat(rows[i].name, name, sizeof rows[i].name - 1);
            rows[i].stw = stw;
            atomic_store(&rows[i].ready, 1);
            return i;
        }
        if (seen == hash)
            return i;
    }
    return -1;
}

int collector_reason(struct collector *collector, const char *kind, const char *reason)
{
    uint64_t hash = (text_hash(kind) * 31 + text_hash(reason)) | 1;
    int row = find_row(collector->reasons, MAX_REASONS, hash, kind, reason, false);
    if (row < 0)
        count_add(&collector->dropped_reasons, 1);
    return row;
}

int collector_phase(struct collector *collector, const char *name, enum gctop_group group, bool stw)
{
    const char *kind = group_names[group < LENGTH(group_names) ? group : GCTOP_OTHER];
    int row = find_row(collector->phases, MAX_PHASES, text_hash(name), kind, name, stw);
    if (row < 0)
        count_add(&collector->dropped_phases, 1);
    return row;
}

void collection_add_reason(struct collection *collection, int reason)
{
    for (size_t i = 0; i < collection->reason_count; i++)
        if (collection->reasons[i] == reason)
            return;
    if (reason >= 0 && collection->reason_count < REASONS_AT_ONCE)
        collection->reasons[collection->reason_count++] = reason;
}

void collector_count(struct collector *collector, const struct collection *collection)
{
    collector_knows(collector, KNOWS_COUNT);
    count_add(&collector->count, 1);
    for (size_t i = 0; i < collection->reason_count; i++)
        count_add(&collector->reasons[collection->reasons[i]].count, 1);
}

/* A sequence lock: a reader trusts an entry only if `seq` is the same before and after. */
void collector_list(struct collector *collector, struct collection collection)
{
    uint64_t words[LENGTH(collector->recent[0].words)];
    if (!collection.ended_ns)
        collection.ended_ns = clock_now_ns();
    memcpy(words, &collection, sizeof words);
    uint64_t seq = atomic_fetch_add(&collector->last_seq, 1) + 1;
    atomic_store(&collector->recent[seq % MAX_RECENT].seq, 0);
    for (size_t i = 0; i < LENGTH(words); i++)
        atomic_store_explicit(&collector->recent[seq % MAX_RECENT].words[i], words[i],
                              memory_order_release);
    atomic_store(&collector->recent[seq % MAX_RECENT].seq, seq);
}

void collector_charge(struct collector *collector, const struct collection *collection,
                      uint64_t more_ns)
{
    collector_knows(collector, KNOWS_REASON_TIME);
    for (size_t i = 0; i < collection->reason_count; i++) {
        struct collector_row *reason = &collector->reasons[collection->reasons[i]];
        count_add(&reason->time_ns, more_ns);
        count_raise(&reason->max_ns, collection->time_ns);
    }
}

void collector_finish(struct collector *collector, const struct collection *collection)
{
    if (collection->time_ns != GCTOP_UNKNOWN)
        collector_charge(collector, collection, collection->time_ns);
    if (collection->reclaimed_bytes != GCTOP_UNKNOWN) {
        collector_knows(collector, KNOWS_RECLAIMED | KNOWS_REASON_RECLAIMED);
        count_add(&collector->reclaimed_bytes, collection->reclaimed_bytes);
        for (size_t i = 0; i < collection->reason_count; i++)
            count_add(&collector->reasons[collection->reasons[i]].reclaimed_bytes,
                      collection->reclaimed_bytes);
    }
    collector_list(collector, *collection);
}

void collector_phase_ran(struct collector *collector, int phase, uint64_t count, uint64_t time_ns)
{
    collector_knows(collector, KNOWS_TIME);
    count_add(&collector->time_ns, time_ns);
    if (phase < 0)
        return;
    count_add(&collector->phases[phase].count, count);
    count_add(&collector->phases[phase].time_ns, time_ns);
    if (atomic_load(&collector->phases[phase].ready) && !collector->phases[phase].stw) {
        collector_knows(collector, KNOWS_CONCURRENT);
        count_add(&collector->concurrent_ns, time_ns);
    }
}

void collector_paused(struct collector *collector, uint64_t pause_ns)
{
    collector_knows(collector, KNOWS_PAUSES);
    count_add(&collector->pause_ns, pause_ns);
    count_raise(&collector->max_ns, pause_ns);
    histogram_add(&collector->pause_hist, pause_ns);
}

void collector_pausing(struct collector *collector, int reason, uint64_t began_ns)
{
    count_set(&collector->pause_reason, (uint64_t)reason);
    count_set(&collector->pause_began_ns, began_ns);
}
