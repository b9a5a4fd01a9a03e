/*
 * A deep probe for Ruby 3.1: methods prepended to Mutex and Monitor that time a lock which is found
 * taken. Ruby's own methods still do all the locking. They are removed again when deep probes end.
 */
#ifndef RUBY_WRAPPERS_H
#define RUBY_WRAPPERS_H

#include <stdbool.h>
#include <stdint.h>

/* Needs the GVL and the main Ractor. */
void wrappers_follow(bool deep);
/* In the child of a fork: forgets for how long they were on. */
void wrappers_forked(void);
bool wrappers_are_on(void);
uint64_t wrappers_counted_ns(void);

#endif
