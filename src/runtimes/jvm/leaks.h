/* The rules for what grows outside the Java heap: classes and direct buffers. */
#ifndef RUNTIMES_JVM_LEAKS_H
#define RUNTIMES_JVM_LEAKS_H

#include "src/advice/rule_context.h"

void check_jvm_class_growth(struct rule_context *context);
void check_jvm_direct_growth(struct rule_context *context);

#endif
