#include "src/model/history.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "src/model/derive.h"

enum { KEEP_MS = 3600 * 1000, GUARANTEED_MS = 600 * 1000, TRENDED_ROWS = 100 };

const char *const history_trends[TABLE_COUNT][TRENDS_A_ROW] = {
    [TABLE_HEAPS] = {"heap_bytes", "used_bytes", "gc_count_per_s"},
    [TABLE_STORES] = {"size_bytes", "entries"},
    [TABLE_REASONS] = {"count_per_s", "time_ns_per_s"},
    [TABLE_PHASES] = {"time_ns_per_s"},
    [TABLE_LOCKS] = {"wait_ns_per_s", "collisions_per_s"},
    [TABLE_LOCK_CLASSES] = {"wait_ns_per_s", "collisions_per_s"},
    [TABLE_LOCK_OWNERS] = {"wait_ns_per_s", "collisions_per_s"},
    [TABLE_THREADS] = {"cpu_ns_per_s", "wait_ns_per_s"},
    [TABLE_WAITS] = {"threads"},
};

struct point {
    uint32_t row; /* a hash of its table and identity */
    float values[TRENDS_A_ROW];
};

struct entry {
    uint64_t number;
    int64_t time_ms;
    struct schema *schema;
    void *packed; /* the sample's line */
    size_t packed_size, size;
    struct point *points;
    size_t point_count;
};

struct history {
    struct entry *entries;
    size_t count, capacity, bytes, budget_bytes;
    uint64_t next_number;
    ZSTD_CCtx *packer;
};

struct history *history_new(size_t budget_bytes)
{
    struct history *history = must(malloc(sizeof *history));
    *history = (struct history){.budget_bytes = budget_bytes, .packer = must(ZSTD_createCCtx())};
    return history;
}

static size_t entry_bytes(const struct entry *entry)
{
    return sizeof *entry + entry->packed_size + entry->point_count * sizeof *entry->points;
}

static void remove_entry(struct history *history, size_t index)
{
    struct entry *entry = &history->entries[index];
    history->bytes -= entry_bytes(entry);
    schema_release(entry->schema);
    free(entry->packed);
    free(entry->points);
    memmove(entry, entry + 1, (--history->count - index) * sizeof *entry);
}

void history_free(struct history *history)
{
    if (!history)
        return;
    while (history->count)
        remove_entry(history, history->count - 1);
    ZSTD_freeCCtx(history->packer);
    free(history->entries);
    free(history);
}

static uint32_t row_hash(enum table_id table, const json_t *row)
{
    char key[ROW_KEY_BYTES];
    uint32_t hash = 2166136261u + table;
    for (const char *at = rows_key(table, row, key); *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619u;
    return hash;
}

/* Exact where a record was set or the collection is listed, else the lower edge of its bucket. */
static double longest_pause_ns(const struct sample *sample, const struct sample *previous)
{
    const json_t *gc = sample_table(sample, TABLE_GC), *hist = json_object_get(gc, "pause_hist");
    const json_t *gc_before = previous ? sample_table(previous, TABLE_GC) : NULL;
    if (!hist || !previous || !schema_continues(sample->schema, previous->schema))
        return NAN;
    if (field_number(gc, "max_ns") > field_number(gc_before, "max_ns"))
        return field_number(gc, "max_ns");
    json_t *added = value_add(hist, json_object_get(gc_before, "pause_hist"), -1), *collection;
    double below_ns = hist_percentile_ns(added, 1), longest_ns = isnan(below_ns) ? 0 : below_ns / 2;
    size_t i;
    json_decref(added);
    json_array_foreach (sample_table(sample, TABLE_RECENT), i, collection)
        if (field_number(collection, "pause_ns") < below_ns)
            longest_ns = fmax(longest_ns, field_number(collection, "pause_ns"));
    return longest_ns;
}

static void note_points(struct entry *entry, const struct sample *sample,
                        const struct sample *previous)
{
    struct point points[2 + TABLE_COUNT * TRENDED_ROWS] = {
        {row_hash(TRENDS_OF_GC, NULL),
         {(float)sample_gc_share(sample), (float)longest_pause_ns(sample, previous),
          (float)field_number(sample_table(sample, TABLE_GC), "count_per_s")}},
        {row_hash(TRENDS_OF_SUMS, NULL),
         {(float)sample_sum(sample, TABLE_HEAPS, "heap_bytes"),
          (float)sample_sum(sample, TABLE_LOCKS, "wait_ns_per_s")}}};
    size_t count = 2;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const json_t *rows = history_trends[table][0] ? sample_table(sample, table) : NULL;
        for (size_t i = 0; i < json_array_size(rows) && i < TRENDED_ROWS; i++, count++) {
            const json_t *row = json_array_get(rows, i);
            points[count].row = row_hash(table, row);
            for (size_t trend = 0; trend < TRENDS_A_ROW; trend++)
                points[count].values[trend] =
                    (float)field_number(row, history_trends[table][trend]);
        }
    }
    entry->points = memcpy(must(malloc(count * sizeof *points)), points, count * sizeof *points);
    entry->point_count = count;
}

static void pack(struct history *history, struct entry *entry, const struct sample *sample)
{
    entry->size = sample->line_size;
    size_t room = ZSTD_compressBound(entry->size);
    void *packed = must(malloc(room));
    entry->packed_size =
        ZSTD_compressCCtx(history->packer, packed, room, sample->line, entry->size, 1);
    must(ZSTD_isError(entry->packed_size) ? NULL : packed);
    entry->packed = memcpy(must(malloc(entry->packed_size)), packed, entry->packed_size);
    free(packed);
}

/* The entry whose going leaves the shortest gap. */
static size_t least_missed(const struct history *history)
{
    const struct entry *entries = history->entries;
    size_t best = 1;
    for (size_t i = 2; i + 1 < history->count; i++)
        if (entries[i + 1].time_ms - entries[i - 1].time_ms <
            entries[best + 1].time_ms - entries[best - 1].time_ms)
            best = i;
    return best;
}

void history_add(struct history *history, const struct sample *sample,
                 const struct sample *previous)
{
    if (history->count == history->capacity) {
        history->capacity = 2 * history->capacity + 64;
        history->entries =
            must(reallocarray(history->entries, history->capacity, sizeof *history->entries));
    }
    struct entry *entry = &history->entries[history->count++];
    *entry = (struct entry){history->next_number++, sample->time_ms, schema_retain(sample->schema)};
    pack(history, entry, sample);
    note_points(entry, sample, previous);
    history->bytes += entry_bytes(entry);

    while (history->count > 2) {
        int64_t second_age_ms = sample->time_ms - history->entries[1].time_ms;
        if (second_age_ms < KEEP_MS && history->bytes <= history->budget_bytes)
            break;
        remove_entry(history, second_age_ms >= GUARANTEED_MS ? 0 : least_missed(history));
    }
}

void history_take_back(struct history *history)
{
    remove_entry(history, history->count - 1);
    history->next_number--;
}

size_t history_count(const struct history *history)
{
    return history->count;
}

uint64_t history_number(const struct history *history, size_t index)
{
    return history->entries[index].number;
}

size_t history_index(const struct history *history, uint64_t number)
{
    size_t index = history->count - 1;
    while (index && history->entries[index - 1].number >= number)
        index--;
    return index;
}

int64_t history_time_ms(const struct history *history, size_t index)
{
    return history->entries[index].time_ms;
}

size_t history_bytes(const struct history *history)
{
    return history->bytes;
}

struct sample *history_unpack(const struct history *history, size_t index)
{
    const struct entry *entry = &history->entries[index];
    struct problem problem;
    char *text = must(malloc(entry->size));
    must(ZSTD_decompress(text, entry->size, entry->packed, entry->packed_size) == entry->size
             ? text
             : NULL);
    /* It has been parsed once, so only memory can fail. */
    struct sample *sample = must(sample_parse(entry->schema, text, entry->size, &problem));
    free(text);
    return sample;
}

struct sample *history_sample(const struct history *history, size_t index)
{
    struct sample *sample = history_unpack(history, index);
    struct sample *previous = index ? history_unpack(history, index - 1) : NULL;
    derive_rates(sample, previous);
    sample_release(previous);
    return sample;
}

void history_trend(const struct history *history, size_t last, enum table_id table,
                   const json_t *row, size_t trend, double *values, size_t count)
{
    uint32_t hash = row_hash(table, row);
    for (size_t back = 0; back < count; back++) {
        const struct entry *entry = back <= last ? &history->entries[last - back] : NULL;
        size_t i = 0;
        while (entry && i < entry->point_count && entry->points[i].row != hash)
            i++;
        values[count - 1 - back] =
            entry && i < entry->point_count ? entry->points[i].values[trend] : NAN;
    }
}
