/* The monitor's side of the protocol: hello, polls and snapshots, and an agent that misbehaves. */
#ifndef SRC_SOURCE_PROTOCOL_H
#define SRC_SOURCE_PROTOCOL_H

#include "src/source/state.h"

/* Speaks the protocol for a feed on a connected descriptor, which it takes over. */
void protocol_connect(struct feed *feed, int fd);
void protocol_poll(struct feed *feed);
/* A new array of what a poll selects. */
struct selections protocol_selections(const struct query *query, const struct schema *schema);

#endif
