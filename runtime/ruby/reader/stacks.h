/* Reads a thread's Ruby stack into a stack store. One thread at a time may use a reader. */
#ifndef RUBY_READER_STACKS_H
#define RUBY_READER_STACKS_H

#include "runtime/probe/profiles/stack_store.h"
#include "runtime/ruby/reader/memory.h"

enum { MAX_READ_FRAMES = 256, MAX_CONTROL_FRAME_BYTES = 64, CACHED_FRAMES = 4096 };

struct stack_frame {
    uint32_t id; /* in the store */
    bool in_library, has_line, is_agents;
};

struct stack_reader {
    const struct ruby_vm *vm;
    struct stack_store *store;

    /* The latest copy. */
    uint64_t address;
    size_t depth;
    char copy[MAX_READ_FRAMES * MAX_CONTROL_FRAME_BYTES];
    struct cached_frame {
        uint64_t code, pc;
        uint32_t period;
        struct stack_frame frame;
    } cache[CACHED_FRAMES];
};

struct ruby_stack {
    uint32_t id;
    /* Without the library's frames inside the call that the user's code made. */
    uint32_t from_site;
    /* Where the site is in `id`, and whether it is the user's code. */
    uint8_t site_index;
    bool has_user_code;
    bool in_wrapper; /* it called the innermost method through one of the agent's, which are left
                        out */
};

/*
 * Copies the innermost frames of an execution context, with two reads. Returns a hash by which a
 * stack that has not changed is known, or 0 if there is none.
 */
uint64_t stack_reader_copy(struct stack_reader *reader, uint64_t context);
/* Names and stores the latest copy. `may_run` is false for the calling thread's own stack. */
struct ruby_stack stack_reader_intern(struct stack_reader *reader, bool may_run);

#endif
