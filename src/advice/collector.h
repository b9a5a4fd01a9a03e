/* The rules about the time that the collector takes. */
#ifndef ADVICE_COLLECTOR_H
#define ADVICE_COLLECTOR_H

#include "src/advice/rule_context.h"

void check_gc_time(struct rule_context *context);
void check_explicit_gc(struct rule_context *context);

#endif
