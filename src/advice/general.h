/* The rules that hold for any runtime. docs/advice.md describes each. */
#ifndef ADVICE_GENERAL_H
#define ADVICE_GENERAL_H

#include "src/advice/rule_context.h"

extern const struct rule_set general_rules;

#endif
