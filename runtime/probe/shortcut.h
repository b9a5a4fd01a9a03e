/*
 * Takes a free, plain mutex as glibc would, without calling it. glibc's trylock costs a third more
 * than its lock, which is more than all of our counting. Elsewhere than on glibc it is never used.
 */
#ifndef PROBE_SHORTCUT_H
#define PROBE_SHORTCUT_H

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * Whether `lock` is glibc's own, with no sanitizer or preloaded library in front, and leaves a
 * mutex byte for byte as the shortcut does.
 */
bool shortcut_is_exact(int (*lock)(pthread_mutex_t *));

#ifdef DLFO_STRUCT_HAS_EH_DBASE /* glibc 2.35 */
#include <sys/single_threaded.h>

/* `tid` is the caller's. False, with the mutex untouched, if it is held or of another kind. */
static inline bool shortcut_take(pthread_mutex_t *mutex, pid_t tid)
{
    enum { KIND_NO_ELISION = 0x200 };
    int unlocked = 0;
    if (__atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & ~KIND_NO_ELISION)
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
#else
#define shortcut_take(mutex, tid) false
#endif

#endif
