/* The rules about memory: which heaps, tables or binaries grow, and what the allocators keep. */
#ifndef RUNTIMES_ERLANG_MEMORY_H
#define RUNTIMES_ERLANG_MEMORY_H

#include "src/advice/rule_context.h"

void check_erlang_heap_growth(struct rule_context *context);
void check_erlang_ets_growth(struct rule_context *context);
void check_erlang_binary_memory(struct rule_context *context);
void check_erlang_fragmentation(struct rule_context *context);
void say_how_to_find_erlang_leak(struct rule_context *context);

#endif
