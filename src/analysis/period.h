/* What one process did over a stretch of samples, as a single sample: for reports and diffs. */
#ifndef ANALYSIS_PERIOD_H
#define ANALYSIS_PERIOD_H

#include "src/model/sample.h"

struct period;

/* With `from_start`, and while there is only one sample, it covers all that the agent counted. */
struct period *period_new(bool from_start, bool pauses_one_heap);
/* Whether the sample's counters go on from the period's, so that it can be added. */
bool period_takes(const struct period *period, const struct sample *sample);
/* The sample that was added last, or NULL. */
const struct sample *period_last(const struct period *period);
/* Takes over `advice`, which is for the whole of the period so far. */
void period_add(struct period *period, const struct sample *sample, struct advice_list advice);
/*
 * Frees the period, which has a sample, and returns its totals, with mean rates and `period`.
 * Advice that held only for a part of it has its `last_seen_ms`.
 */
const struct sample *period_close(struct period *period);

#endif
