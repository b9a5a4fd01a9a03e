/* The rule engine. An advisor follows one target, and gives the advice for each of its samples. */
#ifndef ADVICE_ADVISOR_H
#define ADVICE_ADVISOR_H

#include "src/model/sample.h"

struct advisor;
struct rule_set;

enum advice_span {
    ADVICE_LATELY,      /* the last half minute, and half an hour for what is slow or rare */
    ADVICE_SINCE_FIRST, /* all the time since the first sample that it was shown */
    ADVICE_SINCE_START  /* all that the agent has counted */
};

/* In each of these, `runtime` is NULL for one that has no rules of its own. */
struct advisor *advisor_new(enum advice_span span, const struct rule_set *runtime);
void advisor_free(struct advisor *advisor);
/* A list to clear. `previous` is the sample that it was shown last, or NULL. */
struct advice_list advisor_review(struct advisor *advisor, const struct sample *sample,
                                  const struct sample *previous);
/* Adds to a poll's selections the few rows that the rules read. */
void advisor_select(const struct rule_set *runtime, const struct schema *schema,
                    struct selections *selections);
/* Whether a pause stops only the process that is being collected. */
bool advisor_pauses_one_heap(const struct rule_set *runtime, const struct schema *schema);

#endif
