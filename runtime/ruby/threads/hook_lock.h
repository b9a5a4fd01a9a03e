/*
 * Ruby calls its thread event hooks under a read-write lock, and does not reset that
 * lock after a fork. If another thread was in our hook at the time, the child hangs as soon as it
 * adds or removes a hook of its own. The lock has no symbol, so it is found by its changes.
 */
#ifndef RUBY_THREADS_HOOK_LOCK_H
#define RUBY_THREADS_HOOK_LOCK_H

/* Needs the GVL, and gives it up for a moment. */
void hook_lock_find(void);
/* In the child of a fork. */
void hook_lock_reset(void);

#endif
