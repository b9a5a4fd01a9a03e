/* Keeps the table of size pools current. */
#ifndef RUBY_GC_SIZE_POOLS_H
#define RUBY_GC_SIZE_POOLS_H

#include "runtime/ruby/reader/gc_stat.h"

/* These may call Ruby methods: they are for load, exit and the start of a forked child. */
void size_pools_init(void);
void size_pools_open(bool forked);
void size_pools_close(void);

/* For the postponed job: replaces a sentinel that did not die. */
void size_pools_keep_reading(void);
/* Safe inside a collection. */
void size_pools_publish(const struct gc_stat *stat);
/* For the server: asks for new figures at the next collection. */
void size_pools_request(void);

#endif
