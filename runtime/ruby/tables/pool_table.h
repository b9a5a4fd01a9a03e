/* The heaps table: a row for each of Ruby's size pools, of which 3.1 has one. */
#ifndef RUBY_TABLES_POOL_TABLE_H
#define RUBY_TABLES_POOL_TABLE_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reader/gc_stat.h"

/* It also keeps the sizes in the table gc, in `collector`. */
void pool_table_init(struct agent *agent, struct collector *collector, int version);
/* These are safe inside a collection. */
void pool_table_publish(const struct pool_stats *stats);
/* Takes what the program keeps from a collection that has finished marking. */
void pool_table_marked(const struct gc_stat *stat, bool major);
/* In the child of a fork: the counters start from the next figures. */
void pool_table_restart(void);

#endif
