/* The agent's messages to its server. Each uses a socket for a moment and keeps none. */
#ifndef NATIVE_CHANNEL_H
#define NATIVE_CHANNEL_H

#include "runtime/common/native_launch.h"

/* Hands over a region without waiting. False if no server takes it. */
bool channel_announce(const struct launch *launch, int region_fd);
/* Waits up to a second for the server to give up this pid's socket, which another agent will bind.
 */
void channel_withdraw(const struct launch *launch, enum launch_order order);
/* The same after an exec, in case the program before was served. It waits only if that one was. */
void channel_forget_predecessor(const struct launch *launch);
/* Asks for the process's locks. Returns a connection for channel_receive, or -1. */
int channel_ask(const struct launch *launch);
/* The next packet of the answer. At the end it closes the connection, and returns false. */
bool channel_receive(int fd, void *packet, size_t size);

#endif
