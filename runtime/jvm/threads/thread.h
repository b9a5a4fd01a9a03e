/* What is known of one platform thread. There may be thousands, in two copies, so it is small. */
#ifndef JVM_THREAD_H
#define JVM_THREAD_H

#include "runtime/probe/profiles/wait_table.h"

enum { THREAD_NAME_BYTES = 64 };

/* A lock's id, as Object.toString writes it. */
#define LOCK_ID_FORMAT "@%x"

/* PINNED is a carrier whose virtual thread waits without letting go of it. */
enum thread_state { UNSEEN, RUNNING, IN_NATIVE, BLOCKED, WAITING, SLEEPING, PINNED };

struct instance;

struct thread {
    uint64_t id; /* 0 for a vacant slot */
    char name[THREAD_NAME_BYTES];
    uint64_t cpu_ns, allocated_bytes; /* or GCTOP_UNKNOWN */
    uint64_t cpu_gain_ns, lock_wait_ns;
    enum thread_state state;

    /* What it waits on, if `lock_class` is not NULL. */
    uint32_t lock_hash;
    const char *lock_class;
    uint64_t wait_number; /* changes with each wait */
    uint64_t holder_id;
    int holder_slot; /* -1 if no listed thread holds it */

    /* Where it is, as far as that is known; and what that says of its wait. */
    uint32_t stack;
    const char *site, *waits_for;
    enum wait_kind wait_kind;

    /* The longest that it was seen to run before it could be stopped, and where it then was. */
    uint32_t delay_stack;
    uint64_t delay_ns;

    /* A wait for a lock that no event told of: see locks/sampled_waits.h. */
    struct {
        struct instance *lock;
        uint64_t wait_number, site, began_ns, seen_ns, total_ns;
    } sampled_wait;

    int list_index;
    bool listed, moved; /* it is alive, and has run since the last sample */
    bool is_carrier, on_monitor, timed, deadlocked, leads_deadlock;
    bool surely_idle; /* two stacks have said so, as it may have moved on before one was read */
    bool same_wait;   /* as at the last sample */
    bool stack_read;  /* in this wait; otherwise `stack` is of an earlier one on the same object */
};

/* A copy for the server. */
struct thread_sample {
    size_t count;
    const struct thread *threads;
};

#endif
