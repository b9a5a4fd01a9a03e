/* Writes a collector's tables. It may be another process's, so no index or string is trusted. */
#include <stdio.h>
#include <string.h>

#include "runtime/probe/counters/collector.h"

/* One of the tables on its way out. */
struct output {
    const struct figures *figures;
    enum table_id table;
    struct json_writer *json;
};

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

static void write_if(const struct output *output, bool known, const char *key, const count_t *count)
{
    if (known && figures_shown(output->figures, output->table, key))
        json_write_number(output->json, key, count_get(count));
}

static void write_totals(const struct collector *collector, uint64_t known, const struct output *gc)
{
    json_begin_object(gc->json, "gc");
    write_if(gc, known & KNOWS_COUNT, "count", &collector->count);
    write_if(gc, known & KNOWS_TIME, "time_ns", &collector->time_ns);
    write_if(gc, known & KNOWS_PAUSES, "pause_ns", &collector->pause_ns);
    write_if(gc, known & KNOWS_STOPPED, "stopped_ns", &collector->stopped_ns);
    write_if(gc, known & KNOWS_CONCURRENT, "concurrent_ns", &collector->concurrent_ns);
    write_if(gc, known & KNOWS_ALLOCATED, "allocated_bytes", &collector->allocated_bytes);
    write_if(gc, known & KNOWS_RECLAIMED, "reclaimed_bytes", &collector->reclaimed_bytes);
    write_if(gc, known & KNOWS_LIVE, "live_bytes", &collector->live_bytes);
    write_if(gc, known & KNOWS_FLOOR, "floor_bytes", &collector->floor_bytes);
    write_if(gc, known & KNOWS_LIMIT, "limit_bytes", &collector->limit_bytes);
    write_if(gc, count_get(&collector->max_ns), "max_ns", &collector->max_ns);
    if (known & KNOWS_PAUSES && figures_shown(gc->figures, TABLE_GC, "pause_hist"))
        histogram_write(&collector->pause_hist, "pause_hist", gc->json);
    json_end_object(gc->json);
}

static void write_reasons(const struct collector *collector, uint64_t known,
                          const struct output *reasons)
{
    struct json_writer *out = reasons->json;
    json_begin_array(out, "reasons");
    for (size_t i = 0; i < MAX_REASONS; i++) {
        const struct collector_row *row = ready_row(collector->reasons, MAX_REASONS, i);
        if (!row || !count_get(&row->count))
            continue;
        json_begin_object(out, NULL);
        write_names(out, row, "kind", "reason");
        write_if(reasons, true, "count", &row->count);
        /* A reason that has only run untimed has no time, rather than a time of 0. */
        bool timed = known & KNOWS_REASON_TIME && count_get(&row->max_ns);
        write_if(reasons, timed, "time_ns", &row->time_ns);
        write_if(reasons, timed, "max_ns", &row->max_ns);
        write_if(reasons, known & KNOWS_REASON_RECLAIMED, "reclaimed_bytes", &row->reclaimed_bytes);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_phases(const struct collector *collector, const struct output *phases)
{
    struct json_writer *out = phases->json;
    json_begin_array(out, "phases");
    for (size_t i = 0; i < MAX_PHASES; i++) {
        const struct collector_row *row = ready_row(collector->phases, MAX_PHASES, i);
        if (!row || !(count_get(&row->count) || count_get(&row->time_ns)))
            continue;
        json_begin_object(out, NULL);
        write_names(out, row, "group", "name");
        json_write_bool(out, "stw", *(const unsigned char *)&row->stw);
        write_if(phases, true, "count", &row->count);
        write_if(phases, true, "time_ns", &row->time_ns);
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

void collector_write(const struct collector *collector, const struct figures *figures,
                     uint64_t started_ns, uint64_t since, struct json_writer *out)
{
    uint64_t known = count_get(&collector->known);
    write_pause(collector, out);
    if (!known)
        return;
    struct output output = {.figures = figures, .table = TABLE_GC, .json = out};
    write_totals(collector, known, &output);
    output.table = TABLE_REASONS;
    write_reasons(collector, known, &output);
    output.table = TABLE_PHASES;
    write_phases(collector, &output);
    write_recent(collector, started_ns, since, out);
}
