/* The rule that finds the lock with most of the waiting, and the code that holds it. */
#ifndef ADVICE_HOT_LOCK_H
#define ADVICE_HOT_LOCK_H

#include "src/advice/rule_context.h"

void check_hot_lock(struct rule_context *context);

/* The code that made the others wait the most for a lock lately. */
struct holder {
    const struct row *row; /* of `holders`; NULL if none is known */
    double share;          /* of the waiting whose holder is known, with all stacks of its site */
    double caused_s, seconds;
    double hold_s; /* of one hold; NAN if that is not known */
};

/* `lock` is an instance or a class. Call it for every sample, so that the holders are followed. */
struct holder rule_top_holder(struct rule_context *context, const struct row *lock);

#endif
