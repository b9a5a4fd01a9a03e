/* Ruby's own reason for growing memory, and what the general rules about growth need to know. */
#ifndef RUNTIMES_RUBY_MEMORY_H
#define RUNTIMES_RUBY_MEMORY_H

#include "src/advice/rule_context.h"

void check_ruby_gc_disabled(struct rule_context *context);
double ruby_uncollected_bytes(const struct rule_context *context);
void say_how_to_find_ruby_leak(struct rule_context *context);

#endif
