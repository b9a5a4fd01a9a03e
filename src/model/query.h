/* What the user wants to see. It makes the poll, and picks and sorts the rows of the answer. */
#ifndef MODEL_QUERY_H
#define MODEL_QUERY_H

#include "src/model/sample.h"

enum { MAX_LIMIT = 10000 };

struct order {
    char name[128]; /* a column's key or label; "" for the table's default */
    bool reversed;  /* numbers go from the largest, and texts from A, unless this is set */
};

struct query {
    struct order orders[TABLE_COUNT]; /* by a table's family */
    struct order any_order;           /* for each table that has this column and no order */
    enum table_id lock_table;         /* the grouping: TABLE_LOCKS, _LOCK_CLASSES or _LOCK_OWNERS */
    char filter[256];
    size_t limits[TABLE_COUNT]; /* rows wanted, by a table's family */
    size_t recent_limit;        /* of collections in one answer; 0 for all that the agent has */
    bool deep, passive;
    bool every_order; /* also the top rows in each main order, for a recording */
    /* Identities of rows, owned by the caller. */
    json_t *kept[TABLE_COUNT]; /* an array of those to send whatever their rank */
    json_t *detail;
    enum table_id detail_table;
};

/* The top rows of a table, or of a grouping of locks, by the column with this key. */
struct selection {
    enum table_id table;
    const char *sort;
};

/* Asks for `limit` rows of each table, with locks by class. */
void query_init(struct query *query, size_t limit);
void query_limit(struct query *query, size_t limit);
/* Takes "[TABLE.]FIELD". Whether the field exists can be told only from a schema. */
void query_sort_by(struct query *query, const char *text);
bool query_check_sort(const struct query *query, const struct schema *schema,
                      struct problem *problem);
/* Whether some order names a field with a runtime's prefix. */
bool query_sorts_by_extra(const struct query *query);

/* `locks` means the chosen grouping; any other table means itself. */
enum table_id query_table(const struct query *query, enum table_id table);
/* The column that a table is sorted by, or NULL if it keeps the agent's order. */
const struct column *query_order(const struct query *query, const struct schema *schema,
                                 enum table_id table, bool *ascending);
/* The same for one sample, where a column that is empty there gives way to one that is not. */
const struct column *query_order_in(const struct query *query, const struct sample *sample,
                                    enum table_id table, bool *ascending);
/* A new array of the selections that a poll needs for this query. */
json_t *query_selections(const struct query *query, const struct schema *schema);
/* Adds one, unless they cover it already, the schema lacks its column or a poll has no more room.
 */
void query_select(json_t *selections, const struct schema *schema, struct selection selection,
                  size_t limit);
/* The line to send, to be freed. It takes over `selections`. `since` is the last collection seen.
 */
char *query_poll(const struct query *query, json_t *selections, json_int_t since);
/* Whether the first `shown` rows may not be the true top, as a recording did not keep this order.
 */
bool query_is_partial(const struct query *query, const struct sample *sample, enum table_id table,
                      size_t shown);

/* A new array of the rows that pass the filter, in order. */
json_t *query_rows(const struct query *query, const struct sample *sample, enum table_id table);
/* The same for any rows of that table. */
json_t *query_arrange(const struct query *query, const struct schema *schema, enum table_id table,
                      const json_t *rows, const struct column *column, bool ascending);

#endif
