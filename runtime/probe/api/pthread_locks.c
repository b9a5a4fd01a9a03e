/*
 * The counted pthread locks. Each tries the lock first and reads the clock only after a collision,
 * since a clock read would cost several times what the lock does.
 */
#include <errno.h>
#include <link.h>

#include "runtime/probe/api/holds.h"
#include "runtime/probe/api/other_locks.h"
#include "runtime/probe/base/mutex_fast_path.h"
#include "runtime/probe/counters/sites.h"

/* This thread's id if it may take the fast path; 0 if it may not, or has not asked yet. */
static _Thread_local pid_t fast_path_tid;
static bool has_fast_path;
/* The executable's read-only segments, where its string literals are. */
static uintptr_t constants_start, constants_bytes;

static void forget_tid(void)
{
    fast_path_tid = 0;
}

static int find_constants(struct dl_phdr_info *executable, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (const ElfW(Phdr) *segment = executable->dlpi_phdr;
         segment < executable->dlpi_phdr + executable->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_W)
            break;
        if (!constants_start)
            constants_start = executable->dlpi_addr + segment->p_vaddr;
        constants_bytes =
            executable->dlpi_addr + segment->p_vaddr + segment->p_memsz - constants_start;
    }
    return 1;
}

__attribute__((constructor)) static void set_up(void)
{
    has_fast_path = mutex_fast_path_is_exact(pthread_mutex_lock, pthread_mutex_unlock) &&
                    pthread_atfork(NULL, NULL, forget_tid) == 0;
    dl_iterate_phdr(find_constants, NULL);
}

/* The site if it is sure to outlast the hold, else NULL: to copy it would cost too much. */
static inline const char *if_constant(const char *site)
{
    return (uintptr_t)site - constants_start < constants_bytes ? site : NULL;
}

/* After a wait, which has copied the site anyway. */
static const char *copy_of(const char *site)
{
    return site ? sites_name(sites_number(site)) : NULL;
}

void gctop_lock_taken(gctop_lock *lock)
{
    if (!lock)
        return;
    count_add(&lock->taken, 1);
    locks_changed(lock);
}

void gctop_lock_refused(gctop_lock *lock)
{
    if (!lock)
        return;
    int saved_errno = errno;
    count_add(&locks_counts(lock)->collisions, 1);
    locks_changed(lock);
    errno = saved_errno;
}

static inline void taken_alone(gctop_lock *lock, const char *lasting_site, pid_t tid)
{
    if (!lock)
        return;
    holds_begin(lock, lasting_site, tid);
    count_add_alone(&lock->taken, 1);
    locks_changed(lock);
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
    other_locks_ignore(&mutex->mutex);
    mutex->lock = result == 0 ? gctop_lock_add(lock_class, id, owner) : NULL;
    return result;
}

int gctop_mutex_destroy(gctop_mutex *mutex)
{
    return unregister(&mutex->lock, pthread_mutex_destroy(&mutex->mutex));
}

/*
 * A thread that wakes in pthread_cond_wait gets the mutex without us, so glibc knows its holder
 * better. The site is left alone if it is NULL: a holder may be about to store its own.
 */
static void correct_holder(gctop_mutex *mutex)
{
#ifdef __GLIBC__
    pid_t noted = mutex->lock ? mutex->lock->holder : 0;
    const char *site = mutex->lock ? mutex->lock->held_at : NULL;
    pid_t holder = __atomic_load_n(&mutex->mutex.__data.__owner, __ATOMIC_RELAXED);
    if (mutex->lock && holder && holder != noted &&
        atomic_compare_exchange_strong(&mutex->lock->holder, &noted, holder) && site)
        atomic_compare_exchange_strong(&mutex->lock->held_at, &site, NULL);
#else
    (void)mutex;
#endif
}

__attribute__((noinline)) static int take_mutex(gctop_mutex *mutex, const char *site,
                                                const char *lasting_site)
{
    if (has_fast_path && !fast_path_tid)
        fast_path_tid = holds_tid();
    if (pthread_mutex_trylock(&mutex->mutex) == 0) {
        taken_alone(mutex->lock, lasting_site, holds_tid());
        return 0;
    }
    gctop_wait wait;
    correct_holder(mutex);
    gctop_wait_begin(&wait, mutex->lock, site);
    if (!lasting_site && mutex->lock)
        lasting_site = copy_of(site);
    int result = pthread_mutex_lock(&mutex->mutex);
    gctop_wait_end(&wait);
    if (result == 0)
        gctop_hold_begin(mutex->lock, lasting_site);
    return result;
}

static inline int lock_mutex(gctop_mutex *mutex, const char *site, const char *lasting_site)
{
    pid_t tid = fast_path_tid;
    if (!tid || !mutex_fast_lock(&mutex->mutex, tid))
        return take_mutex(mutex, site, lasting_site);
    taken_alone(mutex->lock, lasting_site, tid);
    return 0;
}

int gctop_mutex_lock_static(gctop_mutex *mutex, const char *site)
{
    return lock_mutex(mutex, site, site);
}

int gctop_mutex_lock_at(gctop_mutex *mutex, const char *site)
{
    return lock_mutex(mutex, site, if_constant(site));
}

__attribute__((noinline)) static int release_mutex(gctop_mutex *mutex, const char *site)
{
    if (mutex->lock)
        holds_charge(mutex->lock, site);
    return pthread_mutex_unlock(&mutex->mutex);
}

int gctop_mutex_unlock(gctop_mutex *mutex)
{
    const char *site = mutex->lock ? holds_end(mutex->lock) : NULL;
    return has_fast_path && mutex_fast_unlock(&mutex->mutex) ? 0 : release_mutex(mutex, site);
}

int gctop_mutex_trylock_static(gctop_mutex *mutex, const char *site)
{
    int result = pthread_mutex_trylock(&mutex->mutex);
    if (result == 0)
        taken_alone(mutex->lock, site, holds_tid());
    else if (result == EBUSY)
        gctop_lock_refused(mutex->lock);
    return result;
}

int(gctop_mutex_trylock)(gctop_mutex *mutex)
{
    return gctop_mutex_trylock_static(mutex, NULL);
}

int gctop_rwlock_init(gctop_rwlock *rwlock, const char *lock_class, const char *id,
                      const char *owner)
{
    int result = pthread_rwlock_init(&rwlock->rwlock, NULL);
    other_locks_ignore(&rwlock->rwlock);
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

static int count_rwlock_try(gctop_lock *lock, int result)
{
    if (result == 0)
        gctop_lock_taken(lock);
    else if (result == EBUSY)
        gctop_lock_refused(lock);
    return result;
}

int gctop_rwlock_tryrdlock(gctop_rwlock *rwlock)
{
    return count_rwlock_try(rwlock->lock, pthread_rwlock_tryrdlock(&rwlock->rwlock));
}

/*
 * These two note no holder, since a program built on gctop.h 0.1 releases its rwlocks without
 * calling the library. Their holds are known by where they are released, like those of readers.
 */
int gctop_rwlock_trywrlock(gctop_rwlock *rwlock)
{
    return count_rwlock_try(rwlock->lock, pthread_rwlock_trywrlock(&rwlock->rwlock));
}

int gctop_rwlock_wrlock_at(gctop_rwlock *rwlock, const char *site)
{
    if (pthread_rwlock_trywrlock(&rwlock->rwlock) != 0)
        return wait_for_rwlock(rwlock, pthread_rwlock_wrlock, site);
    taken_alone(rwlock->lock, NULL, 0);
    return 0;
}

int gctop_rwlock_wrlock_static(gctop_rwlock *rwlock, const char *site)
{
    int result = gctop_rwlock_wrlock_at(rwlock, site);
    if (result == 0)
        gctop_hold_begin(rwlock->lock, site);
    return result;
}

int gctop_rwlock_unlock_at(gctop_rwlock *rwlock, const char *site)
{
    gctop_lock *lock = rwlock->lock;
    if (lock && atomic_load_explicit(&lock->holder, memory_order_relaxed))
        gctop_hold_end(lock);
    else if (lock)
        holds_reader_leaves(lock, site);
    return pthread_rwlock_unlock(&rwlock->rwlock);
}
