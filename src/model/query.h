/* What the user wants to see. It chooses what a poll selects, and arranges the answer's rows. */
#ifndef MODEL_QUERY_H
#define MODEL_QUERY_H

#include "src/base/problem.h"
#include "src/model/pattern.h"
#include "src/model/sample.h"

struct order {
    char name[128]; /* a column's key or label; "" for the table's default */
    bool reversed;  /* numbers go from the largest, and texts from A, unless this is set */
};

struct query {
    /* These three are by a table's family. */
    struct order orders[MAX_TABLES];
    enum table_id groupings[MAX_TABLES]; /* TABLE_NONE for the table itself */
    size_t limits[MAX_TABLES];           /* rows wanted */
    struct order any_order;              /* for each table that has this column and no order */
    char pane[64];                       /* what to print: a table or a pane; "" for the usual */
    char filter[256];
    size_t recent_limit;         /* of collections in one answer; 0 for all that the agent has */
    unsigned memory_interval_ms; /* the least time between two readings for the `memory` table */
    bool deep, passive;
    bool every_order; /* also the top rows in each main order, for a recording */
    /* Owned by the caller; each may be NULL. */
    const struct rows *kept[MAX_TABLES]; /* rows to send whatever their rank */
    const struct row *detail;
    const struct pattern *patterns; /* a further filter for each table, by family */
};

/* Asks for `limit` rows of each table, with locks by class. */
void query_init(struct query *query, size_t limit);
void query_limit(struct query *query, size_t limit);
/* Takes "[TABLE.]FIELD". Whether the field exists can be told only from a schema. */
void query_sort_by(struct query *query, const char *text);
/* Takes "TABLE.BY", or a bare grouping of locks. False if there is no such grouping. */
bool query_group_by(struct query *query, const char *text);
/* Whether the agent has the fields, the groupings and the pane that the query names. */
bool query_check(const struct query *query, const struct schema *schema, struct problem *problem);
/* The same for the order of one table that is in no sample, such as the picker's. */
bool query_check_order(const struct query *query, const struct table *table,
                       struct problem *problem);
/* Whether it names a field, a grouping or a table that only some runtimes have. */
bool query_is_runtime_specific(const struct query *query);

/* NULL if the table has none. */
const struct pattern *query_pattern(const struct query *query, enum table_id family);
/* Whether the filter or a pattern narrows the table. */
bool query_filters(const struct query *query, enum table_id family);
/* The chosen grouping of a table, if the agent has it, or else the table itself. */
const struct table *query_table(const struct query *query, const struct schema *schema,
                                enum table_id family);
/* The column that the user chose to sort a table by, or NULL. */
const struct column *query_chosen_order(const struct query *query, const struct table *table);
/* The column that a table is sorted by, or NULL if it keeps the agent's order. */
const struct column *query_order(const struct query *query, const struct table *table,
                                 bool *ascending);
/* The same for one sample, where a column that is empty there gives way to one that is not. */
const struct column *query_order_in(const struct query *query, const struct sample *sample,
                                    enum table_id table, bool *ascending);
/* Adds what a poll needs for this query. The selections borrow from it. */
void query_select(const struct query *query, const struct schema *schema,
                  struct selections *selections);
/* Whether the first `shown` rows may not be the true top, as a recording did not keep the order. */
bool query_is_partial(const struct query *query, const struct sample *sample, enum table_id table,
                      size_t shown);

#endif
