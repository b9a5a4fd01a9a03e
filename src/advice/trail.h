/* The past of the figures that rules ask about: a few points each, however long the span. */
#ifndef ADVICE_TRAIL_H
#define ADVICE_TRAIL_H

#include "src/model/sample.h"

enum { TRAIL_POINTS = 16, MAX_SERIES = 160 };

struct trail {
    /* Given. */
    double span_s;
    /* For how long a watch is too short to go by, so that counters count from the agent's start. */
    double warm_up_s;

    const struct sample *sample, *previous;
    double at_s[TRAIL_POINTS], spacing_s, began_s;
    size_t point_count; /* the last point is the present */
    bool has_origin;    /* the first is the agent's start */
    struct series *series[MAX_SERIES];
    size_t series_count;
};

/* How much a counter grew, and in how long. Both are NAN if that is not known. */
struct growth {
    double amount, seconds;
};

/* What a gauge's low points have done. */
struct trend {
    double from, to, seconds;
    int rises;
    bool steady; /* it never fell by much, and was still rising in the last third of the time */
};

/* Moves on to a sample, which the caller keeps until it has asked all that it wants to. */
void trail_advance(struct trail *trail, const struct sample *sample, const struct sample *previous);
void trail_clear(struct trail *trail);
/* A figure is followed from when it is first asked about. `row` may be a table's sums. */
struct growth trail_growth(struct trail *trail, enum table_id table, const json_t *row,
                           const char *key);
struct trend trail_trend(struct trail *trail, enum table_id table, const json_t *row,
                         const char *key);

#endif
