#ifndef RUNTIMES_RUBY_RULES_H
#define RUNTIMES_RUBY_RULES_H

#include "src/advice/rule_context.h"

extern const struct rule_set ruby_rules;

#endif
