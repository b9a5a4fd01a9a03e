/* Filters and sorts rows for showing. A list that is returned is to be cleared. */
#ifndef MODEL_ARRANGE_H
#define MODEL_ARRANGE_H

#include "src/model/query.h"

/* The rows that have `filter` in a text, by `column`. With no column they keep their order. */
struct rows arrange_rows(const struct rows *rows, const char *filter, const struct column *column,
                         bool ascending);
/* Whether a text, a frame or a pid of the row has `text` in it, in any letter case. */
bool arrange_row_contains(const struct row *row, const char *text);
/* Removes the rows that a pattern, which may be NULL, does not keep. */
void arrange_keep_matching(struct rows *rows, const struct pattern *pattern);
/* A sample's table as the query wants it: filtered, sorted and cut. */
struct rows arrange_table(const struct query *query, const struct sample *sample,
                          enum table_id table);

#endif
