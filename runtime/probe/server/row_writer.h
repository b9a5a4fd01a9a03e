/* Writes what a ranking has found: the chosen rows, the detail and the totals. */
#ifndef PROBE_ROW_WRITER_H
#define PROBE_ROW_WRITER_H

#include "runtime/probe/ranking/rank.h"

void row_writer_rows(const struct ranking *ranking, const char *name, struct json_writer *out);
void row_writer_detail(const struct ranking *ranking, const char *name, struct json_writer *out);
/* Members of the table's entry in `about`. */
void row_writer_totals(const struct ranking *ranking, bool with_sums, struct json_writer *out);

#endif
