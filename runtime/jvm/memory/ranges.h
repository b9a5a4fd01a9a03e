/* Where the Java heap and compiled code lie, so that the monitor can tell their part of RSS. */
#ifndef JVM_RANGES_H
#define JVM_RANGES_H

#include "runtime/probe/server/agent.h"

void ranges_define(struct agent *agent, bool is_zgc);

#endif
