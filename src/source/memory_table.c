#include "src/source/memory_table.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/base/problem.h"
#include "src/base/smaps.h"
#include "src/base/timestamp.h"

enum { REST_PER_COST = 100, STALE_MS = 2000, QUICK_NS = 20000000 };
/* The kernel takes up to about QUICK_NS to walk this much. */
#define QUICK_BYTES 1e9
/* A change of RSS by this share is read as soon as the budget allows. */
#define MOVED_SHARE 0.05

/* One reading of smaps. The table and the thread that reads each hold a reference. */
struct reading {
    atomic_int references;
    pid_t pid;
    double rss_bytes;
    struct smaps_ranges ranges;
    struct smaps_parts parts;
    bool succeeded;
    int64_t began_ns, cost_ns;
};

struct memory_table {
    struct reading *pending;
    struct rows rows;
    double rss_bytes; /* when the rows were read */
    int64_t read_ns, cost_ns;
};

static void release(struct reading *reading)
{
    if (reading && atomic_fetch_sub(&reading->references, 1) == 1)
        free(reading);
}

static void *read_map(void *argument)
{
    struct reading *reading = argument;
    int64_t cpu_ns = timestamp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    reading->succeeded = smaps_read(reading->pid, &reading->ranges, &reading->parts);
    reading->cost_ns = timestamp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    release(reading);
    return NULL;
}

static void start_reading(struct memory_table *table, const struct memory_request *request)
{
    const struct sample *sample = request->ranges_from;
    struct reading *reading = table->pending = must(calloc(1, sizeof *reading));
    pthread_t thread;
    atomic_init(&reading->references, 2);
    reading->pid = request->pid;
    reading->rss_bytes = request->rss_bytes;
    reading->began_ns = timestamp_clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; sample && i < sample->memory_range_count && i < SMAPS_MAX_RANGES; i++) {
        struct smaps_range *range = &reading->ranges.at[reading->ranges.count++];
        *range = (struct smaps_range){.start = sample->memory_ranges[i].start,
                                      .end = sample->memory_ranges[i].end};
        snprintf(range->name, sizeof range->name, "%s", sample->memory_ranges[i].name);
    }
    bool quick = request->rss_bytes < QUICK_BYTES && table->cost_ns < QUICK_NS;
    if (!quick && pthread_create(&thread, NULL, read_map, reading) == 0)
        pthread_detach(thread);
    else
        read_map(reading);
}

static struct row *new_part(const char *id, const char *name, double resident_bytes)
{
    struct row *row = row_new(table_builtin(TABLE_MEMORY));
    row_set_text(row, COL_ID, id);
    row_set_text(row, COL_NAME, name);
    row_set_number(row, COL_RESIDENT_BYTES, resident_bytes);
    return row;
}

static void take_reading(struct memory_table *table)
{
    struct reading *reading = table->pending;
    if (!reading || atomic_load(&reading->references) > 1)
        return;
    rows_clear(&table->rows);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the table still holds its reference. */
    for (size_t i = 0; reading->succeeded && i < reading->parts.count; i++) {
        const struct smaps_part *part = &reading->parts.at[i];
        struct row *row = new_part(part->id, part->name, (double)part->resident_bytes);
        if (part->proportional_bytes >= 0)
            row_set_number(row, COL_PSS_BYTES, (double)part->proportional_bytes);
        rows_take(&table->rows, row);
    }
    table->rss_bytes = reading->rss_bytes;
    table->read_ns = reading->began_ns;
    table->cost_ns = reading->cost_ns;
    table->pending = NULL;
    release(reading);
}

static bool is_due(const struct memory_table *table, const struct memory_request *request)
{
    int64_t since_ns = timestamp_clock_ns(CLOCK_MONOTONIC) - table->read_ns;
    bool moved = fabs(request->rss_bytes - table->rss_bytes) > MOVED_SHARE * table->rss_bytes;
    return !table->read_ns ||
           (since_ns >= table->cost_ns * REST_PER_COST * (int64_t)request->sharers &&
            (moved || since_ns >= request->interval_ms * INT64_C(1000000)));
}

struct rows memory_table_rows(struct memory_table **place, const struct memory_request *request)
{
    struct memory_table *table = *place = *place ? *place : must(calloc(1, sizeof *table));
    struct rows rows = {0};
    take_reading(table);
    if (!table->pending && is_due(table, request))
        start_reading(table, request);
    take_reading(table);
    int64_t age_ms = (timestamp_clock_ns(CLOCK_MONOTONIC) - table->read_ns) / 1000000;
    FOR_ROWS (part, &table->rows) {
        struct row *row = row_copy(part);
        if (age_ms >= STALE_MS)
            row_set_number(row, COL_AGE_NS, floor((double)age_ms / 1e3) * 1e9);
        rows_take(&rows, row);
    }
    /* With this the parts still add up to the present RSS. */
    if (rows.count && request->rss_bytes > table->rss_bytes)
        rows_take(&rows, new_part("unread", "Added since the last reading",
                                  request->rss_bytes - table->rss_bytes));
    return rows;
}

void memory_table_close(struct memory_table **table)
{
    if (!*table)
        return;
    release((*table)->pending);
    rows_clear(&(*table)->rows);
    free(*table);
    *table = NULL;
}
