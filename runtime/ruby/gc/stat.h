/* GC.stat and GC.latest_gc_info at one moment, read in a way that is safe inside a collection. */
#ifndef RUBY_GC_STAT_H
#define RUBY_GC_STAT_H

#include "runtime/ruby/reader/gc_stat.h"

/* False if this collector lacks a key, as MMTk does. Nothing else may be called then. */
bool gc_stat_init(void);
struct gc_stat gc_stat_read(void);
enum gc_state gc_stat_state(void);
uint64_t gc_stat_allocated_objects(void);

#endif
