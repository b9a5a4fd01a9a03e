/* Filters and sorts rows for showing. Each function returns a list to clear. */
#ifndef MODEL_ARRANGE_H
#define MODEL_ARRANGE_H

#include "src/model/query.h"

/* The rows that have `filter` in a text, by `column`. With no column they keep their order. */
struct rows arrange_rows(const struct rows *rows, const char *filter, const struct column *column,
                         bool ascending);
/* A sample's table as the query wants it: filtered, sorted and cut. */
struct rows arrange_table(const struct query *query, const struct sample *sample,
                          enum table_id table);

#endif
