/* The rule that finds the main cause of collections, and the RUBY_GC_* setting for it. */
#ifndef RUNTIMES_RUBY_GC_SETTINGS_H
#define RUNTIMES_RUBY_GC_SETTINGS_H

#include "src/advice/rule_context.h"

void check_ruby_gc_reason(struct rule_context *context);

#endif
