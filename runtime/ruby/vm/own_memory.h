/* The VM that the agent is in, for runtime/ruby/reader. A stale pointer fails a read, and no more.
 */
#ifndef RUBY_VM_OWN_MEMORY_H
#define RUBY_VM_OWN_MEMORY_H

#include "runtime/ruby/reader/memory.h"

/* At load, with the GVL. */
void own_memory_init(void);
/* NULL if this build of Ruby does not fit a layout, or its memory cannot be read. */
const struct ruby_vm *own_vm(void);
/* Why it is NULL. */
const char *own_vm_problem(void);
/* For the server, before stacks are first read: it takes a few milliseconds. */
void own_memory_find_symbols(void);
/* In the child of a fork. */
void own_memory_forked(void);

#endif
