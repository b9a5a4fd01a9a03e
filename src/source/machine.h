/* The runtimes on this machine. Looking never injects, signals or switches a probe on. */
#ifndef SRC_SOURCE_MACHINE_H
#define SRC_SOURCE_MACHINE_H

#include "src/source/state.h"

/* Connects the source to each agent that it lacks: below one process, or anywhere if that is 0. */
void machine_find_agents(struct source *source, pid_t ancestor);
/*
 * Rows of `targets`, to clear: the source's feeds, and for the whole machine also the runtimes that
 * have no agent yet.
 */
struct rows machine_targets(const struct source *source);
/* Those rows filtered and sorted, with workers under their parent at a `depth`. To clear. */
struct rows machine_arrange(const struct rows *targets, const struct query *query);

#endif
