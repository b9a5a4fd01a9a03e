/*
 * The tables of many processes, added up. A counter grows by what each process has added since its
 * last sample, so it does not fall when a process ends, or jump when an old one joins.
 */
#ifndef SRC_ANALYSIS_TREE_TOTALS_H
#define SRC_ANALYSIS_TREE_TOTALS_H

#include "src/model/sample.h"

/* Zeroed memory is an empty one of each. */
struct tree_totals {
    struct row_index rows[TABLE_AGENT]; /* counters, peaks and texts, by merged identity */
    struct row *sums[TABLE_AGENT];
};

/* What one process has contributed so far. */
struct contribution {
    int pid;
    const struct sample *latest;
    struct row_index seen[TABLE_AGENT]; /* each of its rows as it was last sent */
};

/* With `from_zero`, all that a first sample has counted is added; without, it is a baseline. */
void tree_totals_add(struct tree_totals *totals, struct contribution *contribution,
                     const struct sample *sample, bool from_zero);
/* Fills a sample's tables. Gauges are those of the given processes alone. */
void tree_totals_fill(struct tree_totals *totals, const struct contribution *const *running,
                      size_t count, struct sample *sum);
/* Before a sample is added: keeps in `typical` the hello that best stands for all of them. */
void tree_totals_choose_typical(const struct tree_totals *totals, const struct sample *sample,
                                const struct schema **typical);
/* Forgets the lightest rows, as filling does. */
void tree_totals_prune(struct tree_totals *totals);
void tree_totals_clear(struct tree_totals *totals);
void contribution_clear(struct contribution *contribution);

#endif
