/* The rules about processes that collect too often. */
#ifndef RUNTIMES_ERLANG_COLLECTIONS_H
#define RUNTIMES_ERLANG_COLLECTIONS_H

#include "src/advice/rule_context.h"

void check_erlang_min_heap(struct rule_context *context);
void check_erlang_binary_gc(struct rule_context *context);

#endif
