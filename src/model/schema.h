/* An agent's hello, and the columns that follow from it: ours, the agent's, and their rates. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include <jansson.h>

#include "src/base/problem.h"
#include "src/model/tables.h"

enum {
    PROTOCOL_VERSION = 1,
    MAX_AGENT_COLUMNS = 64,
    MAX_TABLE_COLUMNS = 32 + 2 * MAX_AGENT_COLUMNS
};

/* A column that only JSON and CSV have. */
enum { PRIORITY_HIDDEN = 100 };

struct schema {
    int references;
    json_t *hello;
    json_t *recorded; /* the selections that a recording was made with; NULL for a live target */
    bool from_start;  /* a recording followed it from when it started */
    json_t *strings;  /* owns the keys and labels that were made up */
    /* By a table's family. */
    struct column *columns[TABLE_COUNT];
    size_t column_count[TABLE_COUNT];
};

/* NULL if the line is no hello that we can use. */
struct schema *schema_parse(const char *line, size_t size, struct problem *problem);
/* Our own columns alone. */
struct schema *schema_plain(void);
struct schema *schema_retain(struct schema *schema);
void schema_release(struct schema *schema);

/* By key, or else by label in any letter case. NULL if the table has none such. */
const struct column *schema_column(const struct schema *schema, enum table_id table,
                                   const char *name);
/* A string of the hello, or "". */
const char *schema_text(const struct schema *schema, const char *key);
/* Whether the counters under one hello go on under the other. */
bool schema_continues(const struct schema *a, const struct schema *b);
enum unit schema_unit(const char *name);
const char *schema_unit_name(enum unit unit);

/* NOLINTBEGIN(bugprone-macro-parentheses): `column` is declared. */
#define FOR_COLUMNS(column, schema, table)                                                         \
    for (const struct column *column = (schema)->columns[tables[table].family];                    \
         column <                                                                                  \
         (schema)->columns[tables[table].family] + (schema)->column_count[tables[table].family];   \
         column++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
