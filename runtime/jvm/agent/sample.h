/* What the worker has learned from the JVM at one moment. It hands the server a copy to keep. */
#ifndef JVM_SAMPLE_H
#define JVM_SAMPLE_H

#include "runtime/jvm/counters/spaces.h"
#include "runtime/jvm/stacks/names.h"

enum { MAX_STACK_FRAMES = 64, THREAD_NAME_BYTES = 64 };

enum thread_state { UNSEEN, RUNNING, IN_NATIVE, BLOCKED, WAITING, SLEEPING };

struct instance;

struct thread {
    uint64_t id; /* 0 for a vacant slot */
    char name[THREAD_NAME_BYTES];
    enum thread_state state;
    uint64_t cpu_ns, allocated_bytes; /* or GCTOP_UNKNOWN */

    /* What it waits on, if `lock_class` is not "". */
    char lock_class[NAME_BYTES], holder[THREAD_NAME_BYTES];
    uint32_t lock_hash;
    uint64_t holder_id;
    bool on_monitor, timed, deadlocked;
    uint64_t wait_number; /* changes with each wait */

    char site[NAME_BYTES];
    bool site_is_known, site_is_application, site_is_exact;

    /* A wait for a lock that no event told of: see unheard.h. */
    struct {
        struct instance *lock;
        uint64_t wait_number, site, began_ns, seen_ns, total_ns;
    } sampled_wait;

    /* For the worker. */
    bool listed, moved; /* it is alive, and has run since the last sample */
    int list_index;
    uint64_t previous_wait_number;
};

/* What the next sample should hold besides the cheap figures. */
struct sample_request {
    bool sites;
    uint64_t stack_of_thread;
    uint32_t stack_of_holder; /* a lock's hash */
};

struct stack {
    uint64_t thread_id;
    size_t depth;
    char frames[MAX_STACK_FRAMES][MAX_TEXT_BYTES];
};

struct sample {
    uint64_t taken_ns;
    /* Between all the samples so far that followed one another, and over how long. */
    uint64_t allocated_bytes, allocation_counted_ns;
    bool has_pools, has_threads;
    struct space pools[SPACE_COUNT];
    struct stack stack;
    size_t unlisted_count, thread_count;
    struct thread threads[];
};

#endif
