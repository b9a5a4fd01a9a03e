/* What one process did over a stretch of samples, as a single sample: for reports and diffs. */
#ifndef SRC_ANALYSIS_PERIOD_H
#define SRC_ANALYSIS_PERIOD_H

#include "src/model/sample.h"

struct period;

/* With `from_start`, and while there is only this sample, it covers all that the agent counted. */
struct period *period_new(struct sample *first, bool from_start);
/* False, and nothing is added, if the sample's counters have started again. */
bool period_add(struct period *period, struct sample *sample);
/*
 * Frees the period and returns its totals, with mean rates, and the advice for the whole of it.
 * Advice that held only for a part has its "last_seen" time. "period" has "from", "to",
 * "duration_ns", "samples", "from_start" and "stopped_percent".
 */
struct sample *period_close(struct period *period);

#endif
