/*
 * The counted pthread locks. Each tries the lock first and reads the clock only after a collision,
 * since a clock read would cost several times what the lock does.
 */
#include <errno.h>
#include <unistd.h>

#include "runtime/probe/api/locks.h"
#include "runtime/probe/base/mutex_fast_path.h"

/* This thread's id if it may take the fast path; 0 if it may not, or has not asked yet. */
static _Thread_local pid_t fast_path_tid;
static bool has_fast_path;

static void forget_tid(void)
{
    fast_path_tid = 0;
}

__attribute__((constructor)) static void check_fast_path(void)
{
    has_fast_path = mutex_fast_path_is_exact(pthread_mutex_lock, pthread_mutex_unlock) &&
                    pthread_atfork(NULL, NULL, forget_tid) == 0;
}

void gctop_lock_taken(gctop_lock *lock)
{
    if (lock)
        count_add(&lock->counts.taken, 1);
}

void gctop_lock_refused(gctop_lock *lock)
{
    if (lock)
        count_add(&lock->counts.collisions, 1);
}

static inline void taken_alone(gctop_lock *lock)
{
    if (lock)
        count_add_alone(&lock->counts.taken, 1);
}

static int count_try(gctop_lock *lock, int result, bool shared)
{
    if (result == EBUSY)
        gctop_lock_refused(lock);
    else if (result == 0 && shared)
        gctop_lock_taken(lock);
    else if (result == 0)
        taken_alone(lock);
    return result;
}

static int unregister(gctop_lock **lock, int result)
{
    if (result == 0) {
        gctop_lock_remove(*lock);
        *lock = NULL;
    }
    return result;
}

int gctop_mutex_init(gctop_mutex *mutex, const char *lock_class, const char *id, const char *owner)
{
    int result = pthread_mutex_init(&mutex->mutex, NULL);
    mutex->lock = result == 0 ? gctop_lock_add(lock_class, id, owner) : NULL;
    return result;
}

int gctop_mutex_destroy(gctop_mutex *mutex)
{
    return unregister(&mutex->lock, pthread_mutex_destroy(&mutex->mutex));
}

static int wait_for_mutex(gctop_mutex *mutex, const char *site)
{
    gctop_wait wait;
#ifdef __GLIBC__
    /* glibc notes the holder anyway, so the uncontended path need not. */
    if (mutex->lock)
        mutex->lock->holder = __atomic_load_n(&mutex->mutex.__data.__owner, __ATOMIC_RELAXED);
#endif
    gctop_wait_begin(&wait, mutex->lock, site);
    int result = pthread_mutex_lock(&mutex->mutex);
    gctop_wait_end(&wait);
    return result;
}

__attribute__((noinline)) static int take_mutex(gctop_mutex *mutex, const char *site)
{
    if (has_fast_path && !fast_path_tid)
        fast_path_tid = gettid();
    if (pthread_mutex_trylock(&mutex->mutex) != 0)
        return wait_for_mutex(mutex, site);
    taken_alone(mutex->lock);
    return 0;
}

int gctop_mutex_lock_at(gctop_mutex *mutex, const char *site)
{
    if (!fast_path_tid || !mutex_fast_lock(&mutex->mutex, fast_path_tid))
        return take_mutex(mutex, site);
    taken_alone(mutex->lock);
    return 0;
}

int gctop_mutex_unlock(gctop_mutex *mutex)
{
    return has_fast_path && mutex_fast_unlock(&mutex->mutex) ? 0
                                                             : pthread_mutex_unlock(&mutex->mutex);
}

int gctop_mutex_trylock(gctop_mutex *mutex)
{
    return count_try(mutex->lock, pthread_mutex_trylock(&mutex->mutex), false);
}

int gctop_rwlock_init(gctop_rwlock *rwlock, const char *lock_class, const char *id,
                      const char *owner)
{
    int result = pthread_rwlock_init(&rwlock->rwlock, NULL);
    rwlock->lock = result == 0 ? gctop_lock_add(lock_class, id, owner) : NULL;
    return result;
}

int gctop_rwlock_destroy(gctop_rwlock *rwlock)
{
    return unregister(&rwlock->lock, pthread_rwlock_destroy(&rwlock->rwlock));
}

static int wait_for_rwlock(gctop_rwlock *rwlock, int (*take)(pthread_rwlock_t *), const char *site)
{
    gctop_wait wait;
    gctop_wait_begin(&wait, rwlock->lock, site);
    int result = take(&rwlock->rwlock);
    gctop_wait_end(&wait);
    return result;
}

int gctop_rwlock_rdlock_at(gctop_rwlock *rwlock, const char *site)
{
    if (pthread_rwlock_tryrdlock(&rwlock->rwlock) != 0)
        return wait_for_rwlock(rwlock, pthread_rwlock_rdlock, site);
    gctop_lock_taken(rwlock->lock);
    return 0;
}

int gctop_rwlock_wrlock_at(gctop_rwlock *rwlock, const char *site)
{
    if (pthread_rwlock_trywrlock(&rwlock->rwlock) != 0)
        return wait_for_rwlock(rwlock, pthread_rwlock_wrlock, site);
    taken_alone(rwlock->lock);
    return 0;
}

int gctop_rwlock_tryrdlock(gctop_rwlock *rwlock)
{
    return count_try(rwlock->lock, pthread_rwlock_tryrdlock(&rwlock->rwlock), true);
}

int gctop_rwlock_trywrlock(gctop_rwlock *rwlock)
{
    return count_try(rwlock->lock, pthread_rwlock_trywrlock(&rwlock->rwlock), false);
}
