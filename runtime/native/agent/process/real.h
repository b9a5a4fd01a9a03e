/* The lock functions that the program would have called without us. */
#ifndef NATIVE_REAL_H
#define NATIVE_REAL_H

#include <pthread.h>
#include <threads.h>

#define EXPORT __attribute__((visibility("default")))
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
    X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock)
// clang-format on

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define REAL_MEMBER(name) __typeof__(name) *name;

/* Filled in by the first call of tracker_get. */
extern struct real {
    REAL_FUNCTIONS(REAL_MEMBER)
} real;

void real_resolve(void);

#endif
