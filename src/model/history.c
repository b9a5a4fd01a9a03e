#include "src/model/history.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "src/model/decode.h"

enum { KEEP_MS = 3600 * 1000, GUARANTEED_MS = 600 * 1000, TRENDED_ROWS = 100 };

struct point {
    uint32_t row; /* a hash of its table and identity */
    float values[TRENDS_A_ROW];
};

struct entry {
    uint64_t number;
    int64_t time_ms;
    const struct schema *schema;
    void *packed; /* the sample's line */
    size_t packed_size, size;
    float overall[TREND_COUNT];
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

static uint32_t short_hash(const struct row *row)
{
    return (uint32_t)(row_hash(row) >> 24);
}

/* Exact where a record was set or the collection is listed, else the lower edge of its bucket. */
static double longest_pause_ns(const struct sample *sample, const struct sample *previous)
{
    const struct row *gc = sample_row(sample, TABLE_GC), *before = sample_row(previous, TABLE_GC);
    if (!row_has(gc, COL_PAUSE_HIST) || !sample_continues(previous, sample))
        return NAN;
    if (row_number(gc, COL_MAX_NS) > row_number(before, COL_MAX_NS))
        return row_number(gc, COL_MAX_NS);
    struct cell added =
        cell_add(row_cell(gc, COL_PAUSE_HIST), row_cell(before, COL_PAUSE_HIST), -1);
    double below_ns = hist_percentile_ns(added.hist, 1);
    double longest_ns = isnan(below_ns) ? 0 : below_ns / 2;
    cell_free(added);
    FOR_ROWS (collection, sample_rows(sample, TABLE_RECENT))
        if (row_number(collection, COL_PAUSE_NS) < below_ns)
            longest_ns = fmax(longest_ns, row_number(collection, COL_PAUSE_NS));
    return longest_ns;
}

static void note_overall(float *overall, const struct sample *sample, const struct sample *previous)
{
    overall[TREND_GC_SHARE] = (float)sample_gc_share(sample);
    overall[TREND_LONGEST_PAUSE] = (float)longest_pause_ns(sample, previous);
    overall[TREND_GC_RATE] = (float)row_number(sample_row(sample, TABLE_GC), COL_COUNT_PER_S);
    overall[TREND_HEAP_BYTES] = (float)sample_sum(sample, TABLE_HEAPS, COL_HEAP_BYTES);
    overall[TREND_LOCK_SHARE] = (float)sample_sum(sample, TABLE_LOCKS, COL_WAIT_NS_PER_S);
    overall[TREND_RSS_BYTES] = (float)row_number(sample_row(sample, TABLE_HOST), COL_RSS_BYTES);
    overall[TREND_CPU_SHARE] = (float)row_number(sample_row(sample, TABLE_HOST), COL_CPU_NS_PER_S);
}

static void note_points(struct entry *entry, const struct sample *sample)
{
    struct point points[MAX_TABLES * TRENDED_ROWS];
    size_t count = 0;
    FOR_TABLES (table, sample->schema) {
        const struct rows *rows = sample_rows(sample, table->id);
        for (size_t i = 0; table->trends[0] && i < rows->count && i < TRENDED_ROWS; i++, count++) {
            points[count].row = short_hash(rows->at[i]);
            for (size_t trend = 0; trend < TRENDS_A_ROW; trend++)
                points[count].values[trend] = (float)row_number(rows->at[i], table->trends[trend]);
        }
    }
    entry->points = must(malloc(count * sizeof *points + 1));
    memcpy(entry->points, points, count * sizeof *points);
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

/* The entry whose removal leaves the shortest gap. */
static size_t best_to_thin_out(const struct history *history)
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
    *entry = (struct entry){.number = history->next_number++,
                            .time_ms = sample->time_ms,
                            .schema = schema_retain(sample->schema)};
    pack(history, entry, sample);
    note_overall(entry->overall, sample, previous);
    note_points(entry, sample);
    history->bytes += entry_bytes(entry);

    while (history->count > 2) {
        int64_t second_age_ms = sample->time_ms - history->entries[1].time_ms;
        if (second_age_ms < KEEP_MS && history->bytes <= history->budget_bytes)
            break;
        remove_entry(history, second_age_ms >= GUARANTEED_MS ? 0 : best_to_thin_out(history));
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

static const struct sample *unpack(const struct entry *entry, const struct sample *previous)
{
    struct problem problem;
    char *text = must(malloc(entry->size));
    must(ZSTD_decompress(text, entry->size, entry->packed, entry->packed_size) == entry->size
             ? text
             : NULL);
    /* It has been decoded once, so only memory can fail. */
    struct sample *sample =
        must(decode_sample(entry->schema, text, entry->size, previous, &problem));
    free(text);
    return sample;
}

const struct sample *history_unpack(const struct history *history, size_t index)
{
    return unpack(&history->entries[index], NULL);
}

const struct sample *history_sample(const struct history *history, size_t index)
{
    const struct sample *previous = index ? history_unpack(history, index - 1) : NULL;
    const struct sample *sample = unpack(&history->entries[index], previous);
    sample_release(previous);
    return sample;
}

void history_overall_trend(const struct history *history, size_t last, enum overall_trend trend,
                           double *values, size_t count)
{
    for (size_t back = 0; back < count; back++)
        values[count - 1 - back] =
            back <= last ? history->entries[last - back].overall[trend] : NAN;
}

static double point_value(const struct entry *entry, uint32_t hash, size_t trend)
{
    for (size_t i = 0; i < entry->point_count; i++)
        if (entry->points[i].row == hash)
            return entry->points[i].values[trend];
    return NAN;
}

void history_row_trend(const struct history *history, size_t last, const struct row *row,
                       size_t trend, double *values, size_t count)
{
    uint32_t hash = short_hash(row);
    for (size_t back = 0; back < count; back++)
        values[count - 1 - back] =
            back <= last ? point_value(&history->entries[last - back], hash, trend) : NAN;
}
