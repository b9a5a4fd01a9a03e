/* The rules about memory that keeps growing. */
#ifndef ADVICE_GROWTH_H
#define ADVICE_GROWTH_H

#include "src/advice/rule_context.h"

void check_live_growth(struct rule_context *context);

#endif
