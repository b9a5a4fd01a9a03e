/* The advice that is particular to CPython: the GIL, and the cyclic collector. */
#ifndef SRC_RUNTIMES_PYTHON_RULES_H
#define SRC_RUNTIMES_PYTHON_RULES_H

#include "src/advice/rule_context.h"

extern const struct rule_set python_rules;

#endif
