/* The threads that the agent has seen wait for a lock. Their tids are the process's own. */
#ifndef NATIVE_SERVER_WAITERS_H
#define NATIVE_SERVER_WAITERS_H

#include "runtime/native/server/tables/view.h"

void waiters_gather(struct view *view);
/* Sets each `wait_ns`. It never falls afterwards, so parked threads must be found first. */
void waiters_read_totals(struct view *view);
/* As of the latest gathering, or NULL. */
const struct waiter *waiters_find(const struct view *view, pid_t tid);
/* As it is now. Its `lock` is 0 if it is not waiting. */
struct waiter waiters_read(const struct view *view, pid_t tid);
/* Who holds the lock that it waits for, or 0. */
pid_t waiters_holder(struct view *view, const struct waiter *waiter);
/* "name (tid)". */
const char *waiters_describe(const struct view *view, pid_t tid, char text[static 64]);

#endif
