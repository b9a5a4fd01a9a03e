/* Every Ruby thread as the latest sample saw it. A stack is named only when it has changed. */
#ifndef RUBY_SAMPLING_THREAD_LIST_H
#define RUBY_SAMPLING_THREAD_LIST_H

#include "runtime/ruby/reader/stacks.h"
#include "runtime/ruby/reader/threads.h"
#include "runtime/ruby/sampling/wait_kinds.h"
#include "runtime/ruby/tables/thread_table.h"

struct sampled_thread {
    struct ruby_thread read;
    pid_t tid;     /* 0 if it has no kernel thread just now */
    char name[48]; /* "" if the program gave it none */
    enum gvl_state gvl;
    struct ruby_stack stack;
    uint64_t receiver; /* of its innermost frame */

    struct wait_reason reason;
    /* These hold if the reason is a lock. */
    struct lock *lock;
    uint64_t lock_site;
    const struct sampled_thread *lock_holder; /* NULL if it is not known */

    uint64_t blocked_ns;     /* for how long it has waited for the same holder */
    uint64_t recent_hold_ns; /* its use of the GVL, which fades */
    uint64_t stack_hash, name_object, mutex_owner, as_owner;
    size_t lenders_known;
};

struct thread_list {
    pid_t pid;
    /* Optional: the id that /proc gives a thread which knows itself by this one. */
    pid_t (*translate_tid)(pid_t tid);
    struct stack_reader reader;

    struct sampled_thread *threads;
    size_t count, capacity;
    bool is_cut; /* there are more than MAX_THREADS */
    struct lenders lenders;
};

void thread_list_read(struct thread_list *list);
/* NULL unless exactly one Ruby thread is on that kernel thread. */
const struct sampled_thread *thread_list_find(const struct thread_list *list, pid_t tid);
/* "name (tid)". */
const char *thread_list_label(const struct thread_list *list, const struct sampled_thread *thread,
                              char label[static MAX_HOLDER_BYTES]);

#endif
