/* How a JVM is made to load the agent as it starts. */
#ifndef SRC_RUNTIMES_JVM_JVM_H
#define SRC_RUNTIMES_JVM_JVM_H

#include <stdbool.h>

void jvm_instrument(const char *agent, bool alone);

#endif
