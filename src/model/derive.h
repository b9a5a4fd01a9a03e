/* The figures that the monitor works out, added to a sample as further fields. */
#ifndef MODEL_DERIVE_H
#define MODEL_DERIVE_H

#include "src/model/sample.h"

/* Adds a row's figures to a total; of a longest time, keeps the longer. */
void derive_add_row(const struct schema *schema, enum table_id table, json_t *total,
                    const json_t *row);
/* For a simple agent: locks by class and by owner, and the sums of its tables. */
void derive_groups(struct sample *sample);
/* Shares, means and percentiles of the totals. */
void derive_totals(struct sample *sample);
/* FIELD_per_s for each counter: null where `previous` is NULL, or the counter started again. */
void derive_rates(struct sample *sample, const struct sample *previous);
/* The same as means over all the time that each counter has been counted; not for `host`. */
void derive_mean_rates(struct sample *sample);
/* Whether a row's field is cumulative: a gauge's `value` only is if the gauge says so. */
bool derive_is_counter(enum table_id table, const json_t *row, const char *key);

#endif
