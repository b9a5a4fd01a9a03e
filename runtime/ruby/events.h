/*
 * From Ruby 3.2: times the GVL, and waits for a Mutex or a Monitor, from the scheduler's events.
 * Nothing is patched, and a lock that is free costs nothing.
 */
#ifndef RUBY_EVENTS_H
#define RUBY_EVENTS_H

#include <stdbool.h>

/* These need the GVL. */
bool events_init(void);
/* Starts with the calling thread, at load or in the child of a fork. */
void events_open(void);
/* For an errand: Monitor may be loaded at any time. */
void events_find_monitor(void);
/* At exit, and in the child of a fork: nothing is timed until events_open. */
void events_close(void);

#endif
