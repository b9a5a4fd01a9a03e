/* The heaps table: a row for each of Ruby's size pools, of which 3.1 has one. */
#ifndef RUBY_POOLS_H
#define RUBY_POOLS_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reading.h"

/* These may call Ruby methods: they are for load, exit and the start of a forked child. */
void pools_init(struct agent *agent);
void pools_open(bool forked);
void pools_close(void);

/* For an errand: sees to it that the pools go on being read. */
void pools_tend(void);
/* Safe inside a collection. */
void pools_publish(const struct reading *reading);
void pools_survived(uint64_t objects);

/* For the server, before each snapshot. */
void pools_describe(struct agent *agent);

#endif
