/*
 * From figures to a remedy. An advisor follows one target and fills each sample's "advice": rows of
 * the strings rule, summary (one short line), evidence, meaning and remedy, the most urgent first.
 */
#ifndef ADVICE_ADVICE_H
#define ADVICE_ADVICE_H

#include "src/model/sample.h"

struct advisor;

enum advice_span {
    ADVICE_LATELY,      /* the last half minute, and half an hour for what is slow or rare */
    ADVICE_SINCE_FIRST, /* all the time since the first sample that it was shown */
    ADVICE_SINCE_START  /* all that the agent has counted */
};

struct advisor *advisor_new(enum advice_span span);
void advisor_free(struct advisor *advisor);
/* A new array of advice. `previous` is the sample that it was shown last, or NULL. */
json_t *advisor_review(struct advisor *advisor, const struct sample *sample,
                       const struct sample *previous);
/* Adds to a poll's selections the few rows that the rules for this runtime read. */
void advice_select(json_t *selections, const struct schema *schema);

#endif
