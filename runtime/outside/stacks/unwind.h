/*
 * The return addresses on the stack of another process's thread, by the call frame information of
 * its modules. It stops where it cannot be sure, and never scans for what looks like an address.
 * On other processors than x86-64 it gives the innermost address alone.
 */
#ifndef OUTSIDE_UNWIND_H
#define OUTSIDE_UNWIND_H

#include "runtime/outside/stacks/address_space.h"

enum { MAX_CALLS = 48 };

struct unwind_start {
    uint64_t pc, sp;
    uint64_t bp; /* 0 if unknown: it is then worked out from a function's prologue */
    /* The thread was interrupted before the instruction at `pc`, and is not in a system call. */
    bool interrupted;
    /* The stack from `sp` up; or NULL to read the process, whose thread must then stand still. */
    const void *copy;
    size_t copy_bytes;
};

/* Innermost first. Each address is just past the instruction meant. Returns how many. */
size_t unwind(struct address_space *space, struct unwind_start start,
              uint64_t returns[static MAX_CALLS]);
/* The same for a thread that is asleep. Returns 0 if it is running, or ran during the walk. */
size_t unwind_thread(struct address_space *space, pid_t tid, uint64_t returns[static MAX_CALLS]);

static inline uint64_t returns_hash(const uint64_t *returns, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ hash >> 29 ^ returns[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash | 1;
}

#endif
