/* The past of the figures that rules ask about: a few points each, however long the span. */
#ifndef ADVICE_SERIES_H
#define ADVICE_SERIES_H

#include "src/model/sample.h"

enum { SERIES_POINTS = 16, MAX_SERIES = 256 };

/* The series of one span of time, which share the times of their points. */
struct series_set {
    /* Given. */
    double span_s;
    /* While the watch is younger than this, counters count from the agent's start. */
    double warm_up_s;

    const struct sample *sample, *previous;
    double at_s[SERIES_POINTS], spacing_s, began_s;
    size_t point_count; /* the last point is the present */
    bool has_origin;    /* the first is the agent's start */
    struct series *series[MAX_SERIES];
    size_t series_count;
};

/* How much a counter grew, and in how long. Both are NAN if that is not known. */
struct growth {
    double amount, seconds;
    bool predates_watch; /* it counts from before the first sample */
};

#define NO_GROWTH ((struct growth){.amount = NAN, .seconds = NAN})

/* What a gauge's low points have done. */
struct trend {
    double from, to, seconds;
    int rises;
    bool steady; /* it never fell by much, and was still rising in the last third of the time */
    double high, high_age_s; /* its high-water mark within the span, to a tenth */
};

/* A second, and 0 for a trend that is all zero. */
double trend_rate(struct trend trend);

/* A row's column, or else a name that outlasts the series. */
struct series_key {
    uint64_t row_hash;
    enum column_id column;
    const char *name;
};

/* Moves on to a sample, which the caller keeps until it has asked all that it wants to. */
void series_advance(struct series_set *set, const struct sample *sample,
                    const struct sample *previous);
void series_clear(struct series_set *set);
/* Whether a stretch of so many seconds up to now began before the first sample. */
bool series_predates_watch(const struct series_set *set, double seconds);
/* A figure is followed from when it is first asked about. `row` may be a table's sums, or NULL. */
struct growth series_growth(struct series_set *set, const struct row *row, enum column_id column);
struct trend series_trend(struct series_set *set, struct series_key key, double value);

#endif
