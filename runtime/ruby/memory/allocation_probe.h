/* The deep probe that fills the allocations table, from objects and from malloc, where that is
 * safe. */
#ifndef RUBY_MEMORY_ALLOCATION_PROBE_H
#define RUBY_MEMORY_ALLOCATION_PROBE_H

#include "runtime/probe/profiles/stack_store.h"
#include "runtime/probe/server/agent.h"

/* These need the GVL and the main Ractor. */
void allocation_probe_init(struct agent *agent, struct stack_store *stacks);
void allocation_probe_follow_objects(bool deep);
/* In the child of a fork, before it serves: forgets all. */
void allocation_probe_restart(void);

/* For the server, and at exit. */
void allocation_probe_follow_demand(bool deep);
void allocation_probe_describe(struct agent *agent);

#endif
