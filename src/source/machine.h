/* The runtimes on this machine. Looking never injects, signals or switches a probe on. */
#ifndef SRC_SOURCE_MACHINE_H
#define SRC_SOURCE_MACHINE_H

#include "src/source/state.h"

/* Connects the source to each agent that it lacks: below one process, or anywhere if that is 0. */
void machine_find_agents(struct source *source, pid_t ancestor);
/*
 * A new array of `targets` rows: the source's feeds, and for the whole machine also the runtimes
 * that have no agent yet.
 */
json_t *machine_targets(const struct source *source);
/* A new array of those rows, filtered and sorted, with workers under their parent at a `depth`. */
json_t *machine_arrange(const json_t *targets, const struct query *query,
                        const struct schema *schema);

#endif
