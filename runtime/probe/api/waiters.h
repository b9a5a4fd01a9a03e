/* The threads of an embedding runtime: what each waits on, and how long it has waited in all. */
#ifndef PROBE_WAITERS_H
#define PROBE_WAITERS_H

#include "runtime/probe/counters/table.h"

const struct table *waiters_table(void);
/* Brings the holders table up to date with the holds for which threads are waiting now. */
void waiters_charge_holders(void);
/* Forgets the threads that a fork left behind. */
void waiters_clear(void);

#endif
