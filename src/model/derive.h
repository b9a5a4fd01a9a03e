/* The figures that the monitor works out. These change a sample that has not been handed on. */
#ifndef MODEL_DERIVE_H
#define MODEL_DERIVE_H

#include "src/model/sample.h"

/* The group of the locks that have no owner. */
#define NO_OWNER "(none)"

/* For a simple agent: locks by class and by owner, and the sums of its tables. */
void derive_groups(struct sample *sample);
/* Shares, means and percentiles of the totals. */
void derive_totals(struct sample *sample);
/* Rates since `previous`. They are unknown unless the sample continues it. */
void derive_rates(struct sample *sample, const struct sample *previous);
/* Rates as means over all the time that each counter has been counted; not for `host`. */
void derive_mean_rates(struct sample *sample);

#endif
