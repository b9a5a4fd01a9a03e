/* The threads of the main Ractor, and its GVL. */
#ifndef RUBY_READER_THREADS_H
#define RUBY_READER_THREADS_H

#include <sys/types.h>

#include "runtime/ruby/reader/memory.h"

enum { MAX_THREADS = 4096 };

struct ruby_thread {
    uint64_t address, next;
    uint64_t context; /* of its present fiber */
    uint64_t name;    /* a string, or nil */
    uint64_t mutex;   /* the Mutex that it waits for, or 0 */
    uint64_t next_in_queue, native;
    bool is_runnable; /* it neither sleeps nor is in a call that gave up the GVL */
    pid_t tid;        /* on 3.1; see ruby_thread_id */
};

struct ruby_ractor {
    uint64_t main_thread;
    uint64_t first_thread, gvl_holder, first_in_queue; /* all are threads, or 0 */
};

bool ruby_ractor_read(const struct ruby_vm *vm, struct ruby_ractor *ractor);
/* False at the end of the list, and for a thread that has been freed. */
bool ruby_thread_read(const struct ruby_vm *vm, uint64_t address, struct ruby_thread *thread);
/* The kernel's id for it, or 0. After a fork the main thread's is stale in some versions. */
pid_t ruby_thread_id(const struct ruby_vm *vm, const struct ruby_thread *thread);
/* A Mutex is held by the thread for which these two give the same value, unless that is 0. */
uint64_t ruby_mutex_owner(const struct ruby_vm *vm, uint64_t mutex);
uint64_t ruby_thread_as_owner(const struct ruby_vm *vm, const struct ruby_thread *thread);

#endif
