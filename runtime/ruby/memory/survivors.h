/*
 * Follows sampled objects through collections, and counts those that survive one as live.
 *
 * It reads their mark bits as each marking ends. A hook on every freed object would cost a tenth of
 * the program's time, and a WeakMap needs method calls and is unsafe with compaction on 3.1.2.
 * All of these functions need the GVL.
 */
#ifndef RUBY_MEMORY_SURVIVORS_H
#define RUBY_MEMORY_SURVIVORS_H

#include "runtime/ruby/vm/api.h"

/* Stopping forgets the objects. */
void survivors_run(bool on);
/* Safe inside an allocation hook. */
void survivors_add(VALUE object, uint32_t site, uint64_t weight_bytes);
uint64_t survivors_slot_bytes(VALUE object);

#endif
