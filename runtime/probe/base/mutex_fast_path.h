/*
 * Takes a free, plain mutex as glibc would, without calling it. glibc's trylock costs a third more
 * than its lock, which is more than all of our counting. Elsewhere than on glibc it is never used.
 */
#ifndef PROBE_MUTEX_FAST_PATH_H
#define PROBE_MUTEX_FAST_PATH_H

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * Whether these are glibc's own, with no sanitizer or preloaded library in front, and leave a
 * mutex byte for byte as the fast path does.
 */
bool mutex_fast_path_is_exact(int (*lock)(pthread_mutex_t *), int (*unlock)(pthread_mutex_t *));

#ifdef DLFO_STRUCT_HAS_EH_DBASE /* glibc 2.35 */
#include <sys/single_threaded.h>

static inline bool mutex_fast_path_applies(const pthread_mutex_t *mutex)
{
    enum { KIND_NO_ELISION = 0x200 };
    return !(__atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & ~KIND_NO_ELISION);
}

/* `tid` is the caller's. False, with the mutex untouched, if it is held or of another kind. */
static inline bool mutex_fast_lock(pthread_mutex_t *mutex, pid_t tid)
{
    int unlocked = 0;
    if (!mutex_fast_path_applies(mutex))
        return false;
    if (__builtin_expect(__libc_single_threaded, false) && !mutex->__data.__lock)
        mutex->__data.__lock = 1;
    else if (!__atomic_compare_exchange_n(&mutex->__data.__lock, &unlocked, 1, false,
                                          __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return false;
    mutex->__data.__owner = tid;
    mutex->__data.__nusers++;
    return true;
}

/* False, with the mutex still held, if it has a waiter to wake or is of another kind. */
static inline bool mutex_fast_unlock(pthread_mutex_t *mutex)
{
    int no_waiter = 1;
    if (!mutex_fast_path_applies(mutex))
        return false;
    mutex->__data.__owner = 0;
    mutex->__data.__nusers--;
    if (__atomic_compare_exchange_n(&mutex->__data.__lock, &no_waiter, 0, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED))
        return true;
    mutex->__data.__nusers++;
    return false;
}
#else
#define mutex_fast_lock(mutex, tid) false
#define mutex_fast_unlock(mutex) false
#endif

#endif
