/* The stacks of goroutines that are not running, and of the heap profile: walked, named, explained.
 */
#ifndef OUTSIDE_GO_STACKS_H
#define OUTSIDE_GO_STACKS_H

#include "runtime/outside/go/program.h"
#include "runtime/probe/profiles/wait_table.h"

enum { GO_MAX_CALLS = 48, GO_MAX_PLACES = 1 << 13 };

/* A function whose presence on a stack tells what the goroutine waits for. */
struct go_wait_frame {
    const char *function;
    enum wait_kind kind;
    const char *what;
    uint32_t semaphore_offset; /* within the lock */
};

/* One stack at which goroutines were found. */
struct go_place {
    uint64_t hash;
    uint32_t stack;                    /* in the stack store */
    const struct go_wait_frame *frame; /* or NULL */
};

struct go_stacks {
    const struct go_program *program;
    struct stack_store *store;
    struct go_call *calls;
    /* Place 0 stands for every stack that could not be read, or found no room. */
    struct go_place places[GO_MAX_PLACES];
    size_t place_count;
    uint16_t index[2 * GO_MAX_PLACES];
};

/* `stacks` starts zeroed. False if memory ran out. */
bool go_stacks_init(struct go_stacks *stacks, const struct go_program *program,
                    struct stack_store *store);
void go_stacks_free(struct go_stacks *stacks);
/* Walks a copy of a stack from its sp up, and returns the number of its place. */
uint16_t go_stacks_place(struct go_stacks *stacks, uint64_t pc, struct bytes copy);
/* For the heap profile, which has an address for every frame, inlined or not. */
uint32_t go_stacks_intern(struct go_stacks *stacks, const uint64_t *returns, size_t count);
/* Whether a goroutine that starts at this address is one of the runtime's own. */
bool go_stacks_is_runtime(struct go_stacks *stacks, uint64_t start_pc);

#endif
