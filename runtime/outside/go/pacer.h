/* The size of a Go program's heap, and the goal at which its collector aims to finish. */
#ifndef OUTSIDE_GO_PACER_H
#define OUTSIDE_GO_PACER_H

#include "runtime/outside/go/program.h"

struct go_pacer {
    int32_t percent;      /* GOGC; negative for off */
    uint64_t limit_bytes; /* GOMEMLIMIT; 0 for none */
    uint64_t procs;       /* GOMAXPROCS */
    uint64_t allocated_bytes, freed_bytes, marked_bytes;
    uint64_t heap_bytes;   /* in spans that are in use or free, but not yet given back */
    uint64_t mapped_bytes; /* all that counts against the limit */
    uint64_t stack_bytes;
    uint64_t goal_bytes; /* 0 if nothing would start a collection */
    bool is_limited;     /* the limit, and not GOGC, sets the goal */
};

bool go_pacer_read(const struct go_program *program, struct go_pacer *pacer);

#endif
