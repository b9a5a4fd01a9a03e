/* Reads goroutines, many to a system call. */
#ifndef OUTSIDE_GO_GOROUTINES_H
#define OUTSIDE_GO_GOROUTINES_H

#include "runtime/outside/go/stacks.h"

enum { GO_BATCH = 256 };

enum go_state { GO_UNUSED, GO_READY, GO_RUNNING, GO_IN_SYSTEM_CALL, GO_WAITING, GO_STATE_COUNT };

struct goroutine {
    uint64_t address; /* given */
    enum go_state state;
    uint8_t wait_reason;
    bool is_runtime; /* one of the runtime's own, which runtime.NumGoroutine leaves out */
    uint64_t id, sp, pc, stack_top;
    bool wants_place; /* set where it has a stack to read; the caller may clear it */
    uint16_t place;
};

/* Both take at most GO_BATCH. The second finds the place of those that want it. */
void goroutines_read(struct go_stacks *stacks, struct goroutine *goroutines, size_t count);
void goroutines_find_places(struct go_stacks *stacks, struct goroutine *goroutines, size_t count);

#endif
