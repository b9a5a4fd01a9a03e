/* What can be told of a glibc mutex by looking at it. */
#ifndef NATIVE_MUTEX_STATE_H
#define NATIVE_MUTEX_STATE_H

#include <pthread.h>
#include <stdbool.h>

/* Bits of glibc's __kind. */
enum { KIND_ROBUST = 0x10, KIND_PRIORITY_PROTECT = 0x40, KIND_SHARED = 0x80 };

/* For its holder, about to release it. An inner unlock of a recursive mutex releases nothing. */
static inline bool mutex_may_have_waiters(const pthread_mutex_t *mutex)
{
    return (unsigned)__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) > 1 &&
           mutex->__data.__count <= 1;
}

#endif
