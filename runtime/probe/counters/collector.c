#include "runtime/probe/counters/collector.h"

#include <stdio.h>
#include <string.h>

static const char *const group_names[] = {"mark", "sweep", "compact", "other"};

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
    hist_add(collector->pause_hist, pause_ns);
}

void collector_pausing(struct collector *collector, int reason, uint64_t began_ns)
{
    count_set(&collector->pause_reason, (uint64_t)reason);
    count_set(&collector->pause_began_ns, began_ns);
}

/* From here on the collector may be another process's, so no index or string in it is trusted. */

static const struct collector_row *ready_row(const struct collector_row *rows, uint64_t count,
                                             uint64_t number)
{
    return number < count && atomic_load(&rows[number].ready) ? &rows[number] : NULL;
}

static void write_field(struct json_writer *out, const char *key, const char *field, size_t size)
{
    char text[128];
    snprintf(text, sizeof text, "%.*s", (int)size - 1, field);
    json_write_text(out, key, text);
}

static void write_names(struct json_writer *out, const struct collector_row *row,
                        const char *kind_key, const char *name_key)
{
    write_field(out, kind_key, row->kind, sizeof row->kind);
    write_field(out, name_key, row->name, sizeof row->name);
}

static void write_if(struct json_writer *out, bool known, const char *key, const count_t *count)
{
    if (known)
        json_write_number(out, key, count_get(count));
}

static void write_totals(const struct collector *collector, uint64_t known, struct json_writer *out)
{
    json_begin_object(out, "gc");
    write_if(out, known & KNOWS_COUNT, "count", &collector->count);
    write_if(out, known & KNOWS_TIME, "time_ns", &collector->time_ns);
    write_if(out, known & KNOWS_PAUSES, "pause_ns", &collector->pause_ns);
    write_if(out, known & KNOWS_CONCURRENT, "concurrent_ns", &collector->concurrent_ns);
    write_if(out, known & KNOWS_ALLOCATED, "allocated_bytes", &collector->allocated_bytes);
    write_if(out, known & KNOWS_RECLAIMED, "reclaimed_bytes", &collector->reclaimed_bytes);
    write_if(out, known & KNOWS_LIVE, "live_bytes", &collector->live_bytes);
    write_if(out, count_get(&collector->max_ns), "max_ns", &collector->max_ns);
    if (known & KNOWS_PAUSES)
        json_write_hist(out, "pause_hist", collector->pause_hist);
    json_end_object(out);
}

static void write_reasons(const struct collector *collector, uint64_t known,
                          struct json_writer *out)
{
    json_begin_array(out, "reasons");
    for (size_t i = 0; i < MAX_REASONS; i++) {
        const struct collector_row *row = ready_row(collector->reasons, MAX_REASONS, i);
        if (!row || !count_get(&row->count))
            continue;
        json_begin_object(out, NULL);
        write_names(out, row, "kind", "reason");
        json_write_number(out, "count", count_get(&row->count));
        /* A reason that has only run untimed has no time, rather than a time of 0. */
        bool timed = known & KNOWS_REASON_TIME && count_get(&row->max_ns);
        write_if(out, timed, "time_ns", &row->time_ns);
        write_if(out, timed, "max_ns", &row->max_ns);
        write_if(out, known & KNOWS_REASON_RECLAIMED, "reclaimed_bytes", &row->reclaimed_bytes);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_phases(const struct collector *collector, struct json_writer *out)
{
    json_begin_array(out, "phases");
    for (size_t i = 0; i < MAX_PHASES; i++) {
        const struct collector_row *row = ready_row(collector->phases, MAX_PHASES, i);
        if (!row || !(count_get(&row->count) || count_get(&row->time_ns)))
            continue;
        json_begin_object(out, NULL);
        write_names(out, row, "group", "name");
        json_write_bool(out, "stw", *(const unsigned char *)&row->stw);
        json_write_number(out, "count", count_get(&row->count));
        json_write_number(out, "time_ns", count_get(&row->time_ns));
        json_end_object(out);
    }
    json_end_array(out);
}

static bool read_recent(const struct collector *collector, uint64_t seq, struct collection *into)
{
    uint64_t words[LENGTH(collector->recent[0].words)];
    if (atomic_load(&collector->recent[seq % MAX_RECENT].seq) != seq)
        return false;
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = atomic_load(&collector->recent[seq % MAX_RECENT].words[i]);
    memcpy(into, words, sizeof words);
    return atomic_load(&collector->recent[seq % MAX_RECENT].seq) == seq;
}

static void write_known(struct json_writer *out, const char *key, uint64_t value)
{
    if (value != GCTOP_UNKNOWN)
        json_write_number(out, key, value);
}

static void write_collection(const struct collector *collector, const struct collection *collection,
                             struct json_writer *out)
{
    char reasons[REASONS_AT_ONCE * (sizeof collector->reasons[0].name + 2)];
    size_t length = 0;
    bool named = false;
    for (size_t i = 0; i < collection->reason_count && i < REASONS_AT_ONCE; i++) {
        const struct collector_row *row =
            ready_row(collector->reasons, MAX_REASONS, collection->reasons[i]);
        if (!row)
            continue;
        if (!named)
            write_field(out, "kind", row->kind, sizeof row->kind);
        length += snprintf(reasons + length, sizeof reasons - length, "%s%.*s", named ? ", " : "",
                           (int)sizeof row->name - 1, row->name);
        named = true;
    }
    json_write_text(out, "reason", named ? reasons : NULL);
    if (collection->heap[0])
        write_field(out, "heap", collection->heap, sizeof collection->heap);
    write_known(out, "time_ns", collection->time_ns);
    write_known(out, "pause_ns", collection->pause_ns);
    write_known(out, "reclaimed_bytes", collection->reclaimed_bytes);
}

static void write_recent(const struct collector *collector, uint64_t started_ns, uint64_t since,
                         struct json_writer *out)
{
    uint64_t last = atomic_load(&collector->last_seq);
    json_begin_array(out, "recent");
    for (uint64_t back = last < MAX_RECENT ? last : MAX_RECENT; back > 0; back--) {
        uint64_t seq = last - back + 1;
        struct collection collection;
        if (seq <= since || !read_recent(collector, seq, &collection))
            continue;
        json_begin_object(out, NULL);
        json_write_number(out, "seq", seq);
        if (collection.ended_ns >= started_ns)
            json_write_number(out, "at_ns", collection.ended_ns - started_ns);
        write_collection(collector, &collection, out);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_pause(const struct collector *collector, struct json_writer *out)
{
    uint64_t began_ns = count_get(&collector->pause_began_ns);
    if (!began_ns)
        return;
    const struct collector_row *reason =
        ready_row(collector->reasons, MAX_REASONS, count_get(&collector->pause_reason));
    json_begin_object(out, "pause");
    if (reason)
        write_names(out, reason, "kind", "reason");
    json_write_number(out, "elapsed_ns", clock_now_ns() - began_ns);
    json_end_object(out);
}

void collector_write(const struct collector *collector, uint64_t started_ns, uint64_t since,
                     struct json_writer *out)
{
    uint64_t known = count_get(&collector->known);
    write_pause(collector, out);
    if (!known)
        return;
    write_totals(collector, known, out);
    write_reasons(collector, known, out);
    write_phases(collector, out);
    write_recent(collector, started_ns, since, out);
}
