/* The flags in force that bear on collection, and what HotSpot's causes mean in plain words. */
#ifndef JVM_SETTINGS_H
#define JVM_SETTINGS_H

#include "runtime/jvm/counters/perf_counters.h"
#include "runtime/probe/counters/metadata.h"

enum family settings_family(void);
/* 0 if it is not known. */
uint64_t settings_heap_limit_bytes(void);
void settings_define(struct metadata *metadata, enum family family);

#endif
