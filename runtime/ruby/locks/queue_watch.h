/*
 * A deep probe that tells a Queue of resources from a Queue of jobs, which no stack can: a thread
 * gives a resource back where it took it. It prepends methods to Queue and SizedQueue that note
 * each item and call Ruby's own. They are removed again when deep probes end.
 */
#ifndef RUBY_LOCKS_QUEUE_WATCH_H
#define RUBY_LOCKS_QUEUE_WATCH_H

#include <stdbool.h>
#include <stdint.h>

/* Needs the GVL and the main Ractor. */
void queue_watch_follow(bool deep);
/* For any thread. */
bool queue_watch_is_pool(uint64_t queue);

#endif
