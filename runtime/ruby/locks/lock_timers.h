/*
 * A deep probe for Ruby 3.1: methods prepended to Mutex and Monitor that time a lock which is found
 * taken. Ruby's own methods still do all the locking. They are removed again when deep probes end.
 */
#ifndef RUBY_LOCKS_LOCK_TIMERS_H
#define RUBY_LOCKS_LOCK_TIMERS_H

#include <stdbool.h>
#include <stdint.h>

/* Needs the GVL and the main Ractor. */
void lock_timers_follow(bool deep);
/* In the child of a fork: forgets for how long they were on. */
void lock_timers_forked(void);
bool lock_timers_are_on(void);
uint64_t lock_timers_counted_ns(void);

#endif
