#ifndef RUNTIMES_ERLANG_RULES_H
#define RUNTIMES_ERLANG_RULES_H

#include "src/advice/rule_context.h"

extern const struct rule_set erlang_rules;

#endif
