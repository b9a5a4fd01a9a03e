/* A table with all of its columns: those of its descriptor, their rates, and the agent's own. */
#ifndef MODEL_TABLE_H
#define MODEL_TABLE_H

#include "src/model/tables.h"

/* For an id between TABLE_NONE and TABLE_AGENT. */
const struct table *table_builtin(enum table_id id);
/* In any letter case. TABLE_NONE if no built-in table has that name. */
enum table_id table_builtin_named(const char *name);
/* The grouping of that name, or TABLE_NONE. */
enum table_id table_grouping(enum table_id family, const char *name);

/* A copy, with its own texts, to which columns can be added. */
struct table *table_copy(const struct table *table);
/* Copies its texts. A key that the table has already is ignored, and gives NULL. */
const struct column *table_add_column(struct table *table, struct column column);
void table_add_rate(struct table *table, enum column_id counter, int priority);
const struct table *table_retain(const struct table *table);
void table_release(const struct table *table);

/* These give NULL if the table has no such column. */
const struct column *table_column(const struct table *table, enum column_id id);
const struct column *table_column_by_key(const struct table *table, const char *key);
/* As a user may name it: by key or label in any letter case, with or without "TABLE.". */
const struct column *table_column_named(const struct table *table, const char *name);

/* The column that has the rate of a counter, or COL_NONE. */
enum column_id table_rate_of(const struct table *table, enum column_id counter);

/* Whether it is one object, as `gc` is, and not an array of rows. */
bool table_is_object(const struct table *table);
bool table_is_identified_by(const struct table *table, enum column_id id);
/* Whether the agent declared this column. */
bool table_is_agent_column(const struct table *table, const struct column *column);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared. */
#define FOR_COLUMNS(name, table)                                                                   \
    for (const struct column *name = (table)->columns;                                             \
         name < (table)->columns + (table)->column_count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
