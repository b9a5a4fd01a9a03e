/* Finding the agents that run on this machine. */
#ifndef SRC_SOURCE_DISCOVERY_H
#define SRC_SOURCE_DISCOVERY_H

#include "src/source/state.h"

/* Connects the source to each agent that it lacks: below one process, or anywhere if that is 0. */
void discovery_connect(struct source *source, pid_t ancestor);
/* Whether the process has a feed that runs, or one that broke the protocol. */
bool discovery_has_found(const struct source *source, pid_t pid);

#endif
