/* The program's pthread locks that are not libgctop's, where the native agent counts them. */
#ifndef PROBE_OTHER_LOCKS_H
#define PROBE_OTHER_LOCKS_H

#include <stdbool.h>

/*
 * Tells the native agent, if there is one, that the process will serve itself. It stops counting
 * unless the library `shows_them`. False under `gctop run --agent native`, which serves instead.
 */
bool other_locks_take_over(bool shows_them);
void other_locks_ignore(const void *lock);
/* For the server: brings them up to date, as locks and holders of the library's. */
void other_locks_fetch(void);
/* In the child of a fork, which counts from zero. */
void other_locks_clear(void);

#endif
