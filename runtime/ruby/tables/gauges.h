/* How near the collector is to each of its limits, and its other figures for the whole process. */
#ifndef RUBY_TABLES_GAUGES_H
#define RUBY_TABLES_GAUGES_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reader/gc_stat.h"

void gauges_init(struct agent *agent);
/* Until a collection has `marked`, Ruby is still recounting its old objects. */
void gauges_publish(const struct gc_stat *stat, uint64_t majors, bool marked);
/* A reading that a poll asked for, and so not tied to a collection. */
void gauges_sample(const struct gc_stat *stat);
/* What Ruby's own counters read when this process was forked. */
void gauges_inherited(uint64_t collections, uint64_t allocated_objects);

#endif
