#ifndef RUNTIMES_JVM_RULES_H
#define RUNTIMES_JVM_RULES_H

#include "src/advice/rule_context.h"

extern const struct rule_set jvm_rules;

#endif
