/* The rules for a JVM whose threads stand still for no collection and no lock. */
#ifndef RUNTIMES_JVM_STALLS_H
#define RUNTIMES_JVM_STALLS_H

#include "src/advice/rule_context.h"

void check_jvm_safepoint(struct rule_context *context);
void check_jvm_pinned(struct rule_context *context);

#endif
