/* The advice that is particular to Go. */
#ifndef RUNTIMES_GO_RULES_H
#define RUNTIMES_GO_RULES_H

#include "src/advice/rule_context.h"

extern const struct rule_set go_rules;

#endif
