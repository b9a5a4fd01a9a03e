/* What differs between two periods, as period_close gives them. */
#ifndef ANALYSIS_COMPARE_H
#define ANALYSIS_COMPARE_H

#include "src/model/sample.h"

enum side { BEFORE, AFTER };

/* A gauge of the runtime's own may be better high or low, so its change is neutral. */
enum effect { UNCHANGED, GAIN, COST, NEUTRAL };

struct change {
    enum table_id table;
    enum column_id column;
    const char *row;   /* NULL for `gc` and `host` */
    const char *title; /* "lock wait: inventory" */
    enum unit unit;
    /* By side; NAN where it is not known. Only a counter has rates. */
    double values[2], rates[2];
    double levels[2]; /* whichever of those two is fair to compare */
    enum effect effect;
    double weight;
    size_t position; /* breaks ties */
};

struct changes {
    struct change *at; /* the one that weighs the most first */
    size_t count;
    struct arena texts;
};

struct changes compare_figures(const struct sample *before, const struct sample *after);
void changes_clear(struct changes *changes);

/* Either value may be NULL. The texts are the samples'. */
struct setting_change {
    const char *name, *before, *after;
};

/* An array to free, which ends with a NULL name. */
struct setting_change *compare_settings(const struct sample *before, const struct sample *after);

enum advice_fate { ADVICE_GONE, ADVICE_REMAINS, ADVICE_NEW, ADVICE_FATES };

/* A list to clear. */
struct advice_list compare_advice(const struct sample *before, const struct sample *after,
                                  enum advice_fate fate);

#endif
