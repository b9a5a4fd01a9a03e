/* The descriptors of the built-in tables. Decoding, sorting, drawing and printing follow them. */
#ifndef MODEL_TABLES_H
#define MODEL_TABLES_H

#include <stddef.h>
#include <stdint.h>

#include "src/base/arena.h"
#include "src/model/column.h"

enum table_id {
    TABLE_NONE,
    TABLE_GC,
    TABLE_HOST,
    TABLE_GAUGES,
    TABLE_MEMBERS,
    TABLE_HEAPS,
    TABLE_HEAPS_BY_NAME,
    TABLE_HEAPS_BY_PARENT,
    TABLE_HEAPS_BY_APPLICATION,
    TABLE_STORES,
    TABLE_STORES_BY_NAME,
    TABLE_STORES_BY_OWNER,
    TABLE_REASONS,
    TABLE_PHASES,
    TABLE_RECENT,
    TABLE_LOCKS,
    TABLE_LOCK_CLASSES,
    TABLE_LOCK_OWNERS,
    TABLE_HOLDERS,
    TABLE_THREADS,
    TABLE_WAITS,
    TABLE_MEMORY,
    TABLE_ALLOCATIONS,
    TABLE_TARGETS, /* the picker's; it is in no sample */
    TABLE_AGENT    /* the tables that an agent declares are numbered from here */
};

enum {
    MAX_AGENT_TABLES = 8,
    MAX_TABLES = TABLE_AGENT + MAX_AGENT_TABLES,
    MAX_AGENT_COLUMNS = 64,
    MAX_TABLE_COLUMNS = 40 + 2 * MAX_AGENT_COLUMNS,
    IDENTITY_COLUMNS = 2,
    TRENDS_A_ROW = 3
};

struct table {
    enum table_id id;
    const char *name, *title;
    const char *pane; /* the name of the pane that shows it */
    const struct column *columns;
    size_t column_count;
    enum column_id identity[IDENTITY_COLUMNS]; /* none for a table that is one object */
    enum column_id default_sort;               /* none keeps the agent's order */
    enum column_id trends[TRENDS_A_ROW];       /* the history keeps these for graphs */
    /* A grouping has the columns, the order and the notes of the table that it adds up. */
    enum table_id family;
    const char *grouping; /* its name in --group and in a poll */
    bool ranked;          /* it can be large, so the agent ranks and cuts it */
    bool optional;        /* only an agent that declares it is asked for it */
    enum { PRINTED_ON_REQUEST, PRINTED_IF_FILLED, PRINTED_ALWAYS } printed; /* by -b as text */

    /* table.c's own. */
    int references;
    uint8_t places[COL_OTHER]; /* a column's index + 1 */
    struct arena texts;
};

/* As they are written. Use table_builtin, which completes them. */
extern const struct table table_descriptors[TABLE_AGENT];

#endif
