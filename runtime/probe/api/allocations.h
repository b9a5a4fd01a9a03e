/* The allocations that an embedding runtime samples through libgctop, while deep probes are on. */
#ifndef PROBE_ALLOCATIONS_H
#define PROBE_ALLOCATIONS_H

#include <stdbool.h>

/* These do nothing unless the runtime has offered allocations. */
void allocations_run(bool on);
void allocations_clear(void);

#endif
