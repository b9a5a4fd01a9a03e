/* What differs between two periods, as period_close gives them. */
#ifndef SRC_ANALYSIS_COMPARE_H
#define SRC_ANALYSIS_COMPARE_H

#include "src/model/sample.h"

/*
 * A new array, the change that weighs the most first. A row has "table", "row" (null for `gc` and
 * `host`), "field", "unit", "before", "after" and "change_percent"; and for a counter
 * "before_per_s", "after_per_s" and "rate_change_percent". What is not known is null.
 */
json_t *compare_figures(const struct sample *before, const struct sample *after);
/* A new array of the settings that differ: "name", "before" and "after". */
json_t *compare_settings(const struct sample *before, const struct sample *after);
/* A new object of advice: "gone", "remains" and "new". */
json_t *compare_advice(const struct sample *before, const struct sample *after);

#endif
