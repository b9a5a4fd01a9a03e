/* The tables of a snapshot and their columns: the one list behind sorting, drawing and printing. */
#ifndef MODEL_TABLES_H
#define MODEL_TABLES_H

#include <stdbool.h>
#include <stddef.h>

enum table_id {
    TABLE_GC,
    TABLE_HOST,
    TABLE_GAUGES,
    TABLE_HEAPS,
    TABLE_STORES,
    TABLE_REASONS,
    TABLE_PHASES,
    TABLE_RECENT,
    TABLE_LOCKS,
    TABLE_LOCK_CLASSES,
    TABLE_LOCK_OWNERS,
    TABLE_THREADS,
    TABLE_WAITS,
    TABLE_TARGETS, /* the picker's; no agent sends it */
    TABLE_COUNT
};

enum unit {
    UNIT_TEXT,
    UNIT_FLAG,
    UNIT_HIST,
    UNIT_COUNT, /* this and the rest are numbers */
    UNIT_ID,    /* shown in full */
    UNIT_BYTES,
    UNIT_NS,
    UNIT_PERCENT,
    UNIT_SHARE /* nanoseconds a second, shown as a percentage */
};

enum column_kind {
    GAUGE,
    COUNTER,
    PEAK,
    RATE,  /* this and the rest are worked out by the monitor: the growth of `of` a second */
    RATIO, /* `of` divided by `per` */
    DERIVED
};

struct column {
    const char *key, *label;
    enum unit unit;
    enum column_kind kind;
    int priority; /* 1 is the last to go on a narrow screen */
    const char *help;
    const char *of, *per;
};

struct table {
    const char *name, *title;
    const struct column *columns;
    size_t column_count;
    const char *identity[2]; /* none for a table that is one object */
    const char *default_sort;
    /* Whose columns, order and `about` it shares: `locks` for the two groupings, else its own. */
    enum table_id family;
    bool ranked; /* it can be large, so the agent ranks and cuts it */
};

extern const struct table tables[TABLE_COUNT];

/* TABLE_COUNT if there is none of that name. */
enum table_id tables_find(const char *name);

#endif
