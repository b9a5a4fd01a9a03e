/* What the totals of a report cover, and what happened on the way. src/analysis/ fills it in. */
#ifndef MODEL_PERIOD_FACTS_H
#define MODEL_PERIOD_FACTS_H

#include "src/model/tables.h"

enum { TIMELINE_MARKS = 24 };

struct timeline_figure {
    const char *name; /* "TABLE.FIELD", or a gauge's */
    const char *label;
    enum unit unit;
    double first, least, peak, last;
    int64_t peak_ms;
    float marks[TIMELINE_MARKS]; /* the highest value in each stretch of the period, or NAN */
};

struct timeline {
    struct timeline_figure *figures;
    size_t figure_count;
    size_t sample_count, samples_a_mark, mark_count;
    /* For each table, the sample in which it was at its worst; or NULL. */
    struct {
        const struct sample *sample;
        double severity;
    } worst[MAX_TABLES];
    struct arena texts;
};

struct period_facts {
    int64_t from_ms; /* it ends at the time of the totals */
    double duration_ns;
    bool from_start; /* of the agent's counting, and not from its first sample */
    /* All the time that the whole program stood still, and that in nanoseconds a second. */
    double stopped_ns, stopped_share;
    struct timeline timeline;
};

#endif
