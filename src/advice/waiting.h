/* The rules about threads that wait for each other. */
#ifndef ADVICE_WAITING_H
#define ADVICE_WAITING_H

#include "src/advice/rule_context.h"

void check_deadlock(struct rule_context *context);
void check_pool_exhausted(struct rule_context *context);

#endif
