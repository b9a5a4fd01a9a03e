/*
 * From Ruby 3.2: times the GVL, and waits for a Mutex or a Monitor, from the scheduler's events.
 * Nothing is patched, and a lock that is free costs nothing.
 */
#ifndef RUBY_THREADS_GVL_EVENTS_H
#define RUBY_THREADS_GVL_EVENTS_H

#include <stdbool.h>

/* These need the GVL. */
bool gvl_events_init(void);
/* Starts with the calling thread, at load or in the child of a fork. */
void gvl_events_open(void);
/* For the postponed job: Monitor may be loaded at any time. */
void gvl_events_find_monitor(void);
/* At exit, and in the child of a fork: nothing is timed until gvl_events_open. */
void gvl_events_close(void);

#endif
