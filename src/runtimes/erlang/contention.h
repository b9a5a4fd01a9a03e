/* The rules about processes that wait: for a server, for each other, or for an ETS table. */
#ifndef RUNTIMES_ERLANG_CONTENTION_H
#define RUNTIMES_ERLANG_CONTENTION_H

#include "src/advice/rule_context.h"

void check_erlang_deadlock(struct rule_context *context);
void check_erlang_bottleneck(struct rule_context *context);
void check_erlang_ets(struct rule_context *context);
bool is_coarse_ets_lock(const struct rule_context *context, const struct row *row);

#endif
