/*
 * How an agent shows a population to the probe, which ranks it, groups it and writes it out.
 * A table is a row of numbered slots. A row keeps its slot for life, so that its growth can be
 * measured. All the callbacks run on the server's thread.
 */
#ifndef PROBE_TABLE_H
#define PROBE_TABLE_H

#include "runtime/probe/base/json_writer.h"
#include "runtime/probe/counters/about.h"

enum { MAX_OWN_TABLES = 4 };

enum table_id {
    TABLE_HEAPS,
    TABLE_LOCKS,
    TABLE_THREADS,
    TABLE_STORES,
    TABLE_WAITS,
    TABLE_HOLDERS,
    TABLE_ALLOCATIONS,
    TABLE_OWN, /* the first of the tables that the agent itself names */
    TABLE_RANKED = TABLE_OWN + MAX_OWN_TABLES, /* the tables above can be large, and are ranked */
    TABLE_GC = TABLE_RANKED,
    TABLE_REASONS,
    TABLE_PHASES,
    TABLE_GAUGES,
    TABLE_COUNT
};

enum { MAX_COLUMNS = 24, MAX_TEXT_BYTES = 256, MAX_STACK_DEPTH = 64 };

struct column {
    const char *key;
    /* A peak is a gauge that groups by its maximum rather than its sum. A row has one stack. */
    enum { COLUMN_TEXT, COLUMN_STACK, COLUMN_GAUGE, COLUMN_COUNTER, COLUMN_PEAK } type;
    /* Set for a column of the runtime's own, which the hello then declares. */
    const char *label, *unit, *help;
    int priority;
};

static inline bool column_is_number(const struct column *column)
{
    return column->type >= COLUMN_GAUGE;
}

/* Column 0 is always `id`. A table of locks must begin with LOCK_COLUMNS; the others may differ. */
// clang-format off
#define WIRE_COLUMN(name, kind) {.key = (name), .type = COLUMN_##kind}

enum { HEAP_ID, HEAP_NAME, HEAP_BYTES, HEAP_USED, HEAP_LIVE, HEAP_LIMIT, HEAP_ALLOCATED,
       HEAP_RECLAIMED, HEAP_GC_COUNT, HEAP_GC_TIME, HEAP_EXTRA };
#define HEAP_COLUMNS WIRE_COLUMN("id", TEXT), WIRE_COLUMN("name", TEXT), \
    WIRE_COLUMN("heap_bytes", GAUGE), WIRE_COLUMN("used_bytes", GAUGE), \
    WIRE_COLUMN("live_bytes", GAUGE), WIRE_COLUMN("limit_bytes", GAUGE), \
    WIRE_COLUMN("allocated_bytes", COUNTER), WIRE_COLUMN("reclaimed_bytes", COUNTER), \
    WIRE_COLUMN("gc_count", COUNTER), WIRE_COLUMN("gc_time_ns", COUNTER)

enum { LOCK_ID, LOCK_CLASS, LOCK_OWNER, LOCK_HOLDER, LOCK_SITE, LOCK_KIND, LOCK_INSTANCES,
       LOCK_TRIES, LOCK_COLLISIONS, LOCK_WAIT, LOCK_MAX, LOCK_WAITERS, LOCK_EXTRA };
#define LOCK_COLUMNS WIRE_COLUMN("id", TEXT), WIRE_COLUMN("class", TEXT), \
    WIRE_COLUMN("owner", TEXT), WIRE_COLUMN("holder", TEXT), WIRE_COLUMN("site", TEXT), \
    WIRE_COLUMN("kind", TEXT), WIRE_COLUMN("instances", GAUGE), WIRE_COLUMN("tries", COUNTER), \
    WIRE_COLUMN("collisions", COUNTER), WIRE_COLUMN("wait_ns", COUNTER), \
    WIRE_COLUMN("max_ns", PEAK), WIRE_COLUMN("waiters", GAUGE)

enum { THREAD_ID, THREAD_NAME, THREAD_STATE, THREAD_WAITING_ON, THREAD_SITE, THREAD_LOCK_CLASS,
       THREAD_LOCK_ID, THREAD_STACK, THREAD_CPU, THREAD_WAIT, THREAD_ALLOCATED, THREAD_EXTRA };
#define THREAD_COLUMNS WIRE_COLUMN("id", TEXT), WIRE_COLUMN("name", TEXT), \
    WIRE_COLUMN("state", TEXT), WIRE_COLUMN("waiting_on", TEXT), WIRE_COLUMN("site", TEXT), \
    WIRE_COLUMN("lock_class", TEXT), WIRE_COLUMN("lock_id", TEXT), WIRE_COLUMN("stack", STACK), \
    WIRE_COLUMN("cpu_ns", COUNTER), WIRE_COLUMN("wait_ns", COUNTER), \
    WIRE_COLUMN("allocated_bytes", COUNTER)
// clang-format on

/* The group of the locks that have no owner. */
#define NO_OWNER "(none)"

struct lock_history;

struct row {
    /* Changes when another row takes the slot, whose counters are then taken to start at 0. */
    uint64_t serial;
    /*
     * Destroyed locks: no instance, but part of the totals of its class and of its owner.
     * Such a row may have just one of the two, to count towards that one alone.
     */
    bool destroyed;
    bool apart; /* it is listed with the others, but is no part of their sums */
    /* Whether a text besides a lock's class and owner will be looked at, if it is costly. */
    bool wants_text;
    uint32_t known; /* a bit for each column */
    union {
        uint64_t number;
        const char *text;
    } cells[MAX_COLUMNS];
    const struct lock_history *history; /* gives a lock its histogram and its site */
    size_t depth, scratch_used;
    const char *frames[MAX_STACK_DEPTH];
    char scratch[8 * MAX_TEXT_BYTES];
};

struct table {
    const struct column *columns;
    size_t column_count;
    void *context;
    /* Starts a poll, and returns how many slots to read. If not `wanted`, only sums are sent. */
    size_t (*begin)(void *context, bool wanted);
    /* Fills an empty row, or returns false for an empty slot. Called several times a poll. */
    bool (*read)(void *context, size_t slot, struct row *row);

    /* The rest may be NULL. */
    /* Adds what costs too much to read for every row, to one that is about to be sent. */
    void (*finish)(void *context, size_t slot, struct row *row);
    /* Writes `fields` and `stack` into the detail of a row. Without it, the row's stack is sent. */
    void (*detail)(void *context, size_t slot, struct json_writer *out);
    /* Names a site of a lock's history. The text must last until the next call. */
    const char *(*site_name)(void *context, uint64_t site);
    void (*end)(void *context);
    /*
     * Spares a large table from being read whole at each poll. It returns a bit for each of the 64
     * slots from `word` * 64 that has changed, been filled or been emptied since the previous call
     * for that word. Extra bits are harmless. Each row needs a `serial`, and an id that lasts.
     */
    uint64_t (*take_changes)(void *context, size_t word);
    /* Adds to a copy of the agent's `about` for this table. */
    void (*describe)(void *context, struct about *about);
    /* The column that ranks a selection which names none, if not the usual one. */
    const char *default_sort;
    /* For a table of the agent's own: "toy_queues", "Toy queues", and its pane, such as "heaps". */
    const char *name, *title, *pane;

    /* Set by figures_filter alone: the columns to leave out, a bit for each. */
    uint32_t omitted;
    bool omits_hist; /* a table whose histories have sites alone sets this itself */
};

/* Its name on the wire, or NULL for an own table that is not in `tables`, which may be NULL. */
const char *table_name(const struct table *const tables[TABLE_RANKED], enum table_id id);

/* Empties `row` and reads the slot into it. */
bool table_read(const struct table *table, size_t slot, bool wants_text, struct row *row);
/* A column's number, or -1. */
int table_find_column(const struct table *table, const char *key);

static inline bool row_has(const struct row *row, size_t column)
{
    return row->known >> column & 1;
}

/* Destroyed locks count in the sums through their class, and not again through their owner. */
static inline bool row_is_in_sums(const struct row *row)
{
    return !row->apart && (!row->destroyed || row_has(row, LOCK_CLASS));
}

static inline void row_number(struct row *row, size_t column, uint64_t number)
{
    row->cells[column].number = number;
    row->known |= 1u << column;
}

/* The text must last until the next call on this table. NULL leaves the cell unknown. */
static inline void row_text(struct row *row, size_t column, const char *text)
{
    row->cells[column].text = text;
    row->known = (row->known & ~(1u << column)) | (uint32_t)(text != NULL) << column;
}

static inline const char *row_get_text(const struct row *row, size_t column)
{
    return row_has(row, column) ? row->cells[column].text : NULL;
}

/* Innermost first. The texts must last until the next call on this table; the array need not. */
void row_set_stack(struct row *row, size_t column, const char *const *frames, size_t depth);
/* Formats a text into the row's own space. */
void row_format(struct row *row, size_t column, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
