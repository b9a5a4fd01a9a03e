/* Rows with an id, a name and numbers that a runtime sets: its heaps, and its own tables. */
#ifndef PROBE_ROWS_H
#define PROBE_ROWS_H

#include <gctop.h>

#include "runtime/probe/counters/table.h"

/* Numbers are counted from the third column, after the id and the name. */
enum { FIRST_ROW_NUMBER = 2, MAX_ROW_NUMBERS = 16 };

/* The table of that id, TABLE_HEAPS or from TABLE_OWN on, set up at the first call. */
gctop_table *rows_table(enum table_id id);
/* What the server reads of it. The first two columns are there, and for heaps the built-in ones. */
struct table *rows_served(gctop_table *table);
const char *rows_id(const gctop_row *row);
void rows_limit(gctop_table *table, size_t count);
/* Sets every counter of every table back to 0. */
void rows_clear_counters(void);

#endif
