/* What the worker has learned from the JVM at one moment. It hands the server a copy to keep. */
#ifndef JVM_SAMPLE_H
#define JVM_SAMPLE_H

#include "runtime/jvm/counters/spaces.h"
#include "runtime/jvm/threads/virtual_waits.h"

/* What the next sample should hold besides the cheap figures. */
struct sample_request {
    bool stacks; /* of the waiting threads */
    uint64_t stack_of_thread;
    uint32_t stack_of_holder; /* a lock's hash */
};

struct sample {
    uint64_t taken_ns;
    /* Between all the samples so far that followed one another, and over how long. */
    uint64_t allocated_bytes, allocation_counted_ns;
    uint64_t stacks_resume_ns; /* while the budget allows no stack to be read: until when */
    bool management_deferred;  /* so threads have no locks, and there are no pools */
    bool has_pools, has_threads, sees_virtual_waits;
    struct space pools[SPACE_COUNT];
    struct virtual_waits virtual_waits;
    size_t unlisted_count, thread_count;
    struct thread threads[];
};

#endif
