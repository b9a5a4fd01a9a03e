/* One selection's best rows so far, and how they compare. */
#ifndef PROBE_TOP_ROWS_H
#define PROBE_TOP_ROWS_H

#include "runtime/probe/ranking/request.h"

#define NO_SLOT SIZE_MAX

struct candidate {
    size_t slot;
    bool known;
    double score, tiebreak;
    char text[64]; /* in place of the numbers, where the sort is by a text */
};

struct top_rows {
    const struct selection *selection;
    int sort, per; /* columns, or -1 */
    bool by_text;
    struct candidate *best; /* a binary heap with the worst on top */
    size_t count, limit;
    size_t kept[MAX_KEPT]; /* the slots of the selection's kept rows, or NO_SLOT */
};

/* False if memory ran out. The caller frees `best`. */
bool top_rows_open(struct top_rows *top, const struct table *table, size_t slots,
                   const struct selection *selection);
void top_rows_offer(struct top_rows *top, const struct candidate *candidate);
/* Puts the best first, and takes no more offers. */
void top_rows_sort(struct top_rows *top);
bool top_rows_text_outranks(const struct top_rows *top, const struct candidate *a,
                            const struct candidate *b);

/* `per` is 1 for a selection that does not divide. A row with a `per` of 0 has no score. */
static inline void top_rows_score(const struct top_rows *top, struct candidate *candidate,
                                  uint64_t total, uint64_t growth, uint64_t per)
{
    candidate->known = per;
    candidate->tiebreak = (double)total;
    candidate->score = (double)(top->selection->by_growth ? growth : total);
    if (per > 1)
        candidate->score /= (double)per;
}

static inline bool top_rows_outranks(const struct top_rows *top, const struct candidate *a,
                                     const struct candidate *b)
{
    if (!a->known || !b->known)
        return a->known != b->known ? a->known : a->slot < b->slot;
    if (top->by_text)
        return top_rows_text_outranks(top, a, b);
    double order = a->score != b->score ? a->score - b->score : a->tiebreak - b->tiebreak;
    return order == 0 ? a->slot < b->slot : (order < 0) == top->selection->ascending;
}

static inline bool top_rows_would_take(const struct top_rows *top,
                                       const struct candidate *candidate)
{
    return top->count < top->limit || (top->limit && top_rows_outranks(top, candidate, top->best));
}

#endif
