/* The rules that find why a JVM collects too much. */
#ifndef RUNTIMES_JVM_COLLECTIONS_H
#define RUNTIMES_JVM_COLLECTIONS_H

#include "src/advice/rule_context.h"

void check_jvm_humongous(struct rule_context *context);
void check_jvm_full_gc(struct rule_context *context);
void check_jvm_metadata(struct rule_context *context);
void check_jvm_stalls(struct rule_context *context);
void say_more_java_heap(struct rule_context *context);

#endif
