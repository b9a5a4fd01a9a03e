/* The collector's counters, in one read. */
#ifndef RUBY_READER_OBJSPACE_H
#define RUBY_READER_OBJSPACE_H

#include "runtime/ruby/reader/gc_stat.h"
#include "runtime/ruby/reader/memory.h"

/* False if it cannot be read, or if the counters do not fit together. */
bool objspace_read(const struct ruby_vm *vm, struct gc_stat *stat, struct pool_stats *pools);
struct gc_flags objspace_flags(const struct gc_layout *layout, uint32_t word);

#endif
