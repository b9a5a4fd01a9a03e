/* The agent's messages to its server. Each uses a socket for a moment and keeps none. */
#ifndef NATIVE_CHANNEL_H
#define NATIVE_CHANNEL_H

#include "runtime/common/native_launch.h"

/* Hands over a region without waiting. False if no server takes it. */
bool channel_announce(const struct launch *launch, int region_fd);
/*
 * If this pid has a socket, waits up to a second for the server to give that name up, since another
 * agent is about to bind it. If not, tells the server only if it `may_know` of the process.
 */
void channel_withdraw(const struct launch *launch, bool may_know);

#endif
