/* The functions that the program would have called without us. */
#ifndef NATIVE_REAL_H
#define NATIVE_REAL_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <threads.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define CALLER ((uintptr_t)__builtin_return_address(0))
/* With nothing to count, a hook ends in a jump to the real function and leaves no frame behind. */
#define PASS_ON_IF_STOOD_DOWN(function, ...)                                                       \
    if (tracker_stood_down)                                                                        \
    return real.function(__VA_ARGS__)

// clang-format off
#define REAL_FUNCTIONS(X) \
    X(pthread_mutex_init) X(pthread_mutex_destroy) X(pthread_mutex_lock) X(pthread_mutex_trylock) \
    X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
    X(mtx_init) X(mtx_destroy) X(mtx_lock) X(mtx_trylock) X(mtx_timedlock) \
    X(pthread_rwlock_init) X(pthread_rwlock_destroy) \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock) \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) \
    X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock) \
    X(pthread_mutex_unlock) X(mtx_unlock) X(pthread_rwlock_unlock) \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait) \
    X(cnd_wait) X(cnd_timedwait) \
    X(sem_wait) X(sem_timedwait) X(sem_clockwait) X(sem_trywait) X(sem_post) X(prctl) X(bind)
// clang-format on

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define REAL_MEMBER(name) __typeof__(name) *name;

/*
 * Filled in at the first call of any hook, malloc's included. That is before dlerror can have a
 * message, which dlsym would clear.
 */
extern HIDDEN struct real {
    atomic_bool is_resolved;
    bool has_malloc_in_front; /* of ours, which then sees no call */
    REAL_FUNCTIONS(REAL_MEMBER)
} real;

void real_resolve(void);

static inline void real_require(void)
{
    if (__builtin_expect(!atomic_load_explicit(&real.is_resolved, memory_order_acquire), 0))
        real_resolve();
}

#endif
