/* The heaps table: a row for each of Ruby's size pools, of which 3.1 has one. */
#ifndef RUBY_GC_SIZE_POOLS_H
#define RUBY_GC_SIZE_POOLS_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/gc/stat.h"

/* These may call Ruby methods: they are for load, exit and the start of a forked child. */
void size_pools_init(struct agent *agent);
void size_pools_open(bool forked);
void size_pools_close(void);

/* For the postponed job: replaces a sentinel that did not die. */
void size_pools_keep_reading(void);
/* Safe inside a collection. */
void size_pools_publish(const struct gc_stat *stat);
void size_pools_survived(uint64_t objects);

/* For the server, before each snapshot. */
void size_pools_describe(struct agent *agent);

#endif
