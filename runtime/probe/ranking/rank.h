/* Picks the rows that a poll asks for, from a table's whole population. */
#ifndef PROBE_RANK_H
#define PROBE_RANK_H

#include "runtime/probe/ranking/baselines.h"
#include "runtime/probe/ranking/row_cache.h"
#include "runtime/probe/ranking/top_rows.h"

struct table_totals {
    size_t population, matched;
    bool filtered;
    uint32_t known;
    uint64_t sums[MAX_COLUMNS];
};

struct ranking {
    /* Given. */
    const struct table *table;
    size_t slots;
    struct row_cache *cache;     /* up to date; NULL for a table that reports no changes */
    struct baselines *baselines; /* used in its place */
    bool with_growth;
    const struct selection *selections[MAX_SELECTIONS];
    size_t selection_count;
    const struct identity *detail;

    /* Found. The caller frees `chosen`, which has each slot once, the best first. */
    size_t *chosen, chosen_count;
    size_t detail_slot, kept[MAX_KEPT], kept_count;
    struct table_totals totals;
};

/* False if memory ran out. */
bool rank_rows(struct ranking *ranking);
/* The time over which growth is measured; 0 if there is nothing to measure from. */
uint64_t rank_window_ns(const struct ranking *ranking);
/* How much a counter has grown in that time; 0 for any other column. */
uint64_t rank_growth(const struct ranking *ranking, size_t slot, const struct row *row,
                     size_t column);
/* Gives a lock's row its hottest site, unless it has one. */
void rank_name_site(const struct table *table, struct row *row);

#endif
