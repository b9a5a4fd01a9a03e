/* pthread and C11 mutexes. Each is tried first, and the clock is read only after a collision. */
#include <unistd.h>

#include "runtime/native/agent/locks/holds.h"
#include "runtime/native/agent/locks/waits.h"
#include "runtime/native/agent/process/real.h"
#include "runtime/probe/base/mutex_fast_path.h"

/* The pid shows whether the tid is still this thread's, or its parent's from before a fork. */
static THREAD_LOCAL struct {
    pid_t pid, fast_path_pid, tid;
} self;
static enum { UNCHECKED, INEXACT, EXACT } fast_path;

static void note_thread(struct tracker *tracker)
{
    if (__atomic_load_n(&fast_path, __ATOMIC_RELAXED) == UNCHECKED) {
        bool is_exact =
            mutex_fast_path_is_exact(real.pthread_mutex_lock, real.pthread_mutex_unlock);
        __atomic_store_n(&fast_path, is_exact ? EXACT : INEXACT, __ATOMIC_RELAXED);
    }
    self.tid = gettid();
    self.pid = tracker->pid;
    self.fast_path_pid = fast_path == EXACT ? self.pid : 0;
    tracker_note_thread(tracker->region);
}

static int block(pthread_mutex_t *mutex, const struct deadline *deadline)
{
    if (!deadline)
        return real.pthread_mutex_lock(mutex);
    return deadline->names_clock
               ? real.pthread_mutex_clocklock(mutex, deadline->clock, deadline->time)
               : real.pthread_mutex_timedlock(mutex, deadline->time);
}

/*
 * Trylock leaves an unrecoverable robust mutex locked, and changes the caller's priority for one
 * with a ceiling. Those are only looked at.
 */
static bool may_try(const pthread_mutex_t *mutex)
{
    return !(mutex->__data.__kind & (KIND_ROBUST | KIND_PRIORITY_PROTECT));
}

static bool looks_taken(const pthread_mutex_t *mutex)
{
    pid_t owner = __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED);
    return owner && owner != gettid();
}

__attribute__((noinline)) static int take(pthread_mutex_t *mutex, const struct deadline *deadline)
{
    struct region_lock *slot = slots_get(mutex, slots_mutex_mark(mutex));
    if (!slot)
        return block(mutex, deadline);
    struct tracker *tracker = tracker_if_started();
    if (tracker && self.pid != tracker->pid)
        note_thread(tracker);
    bool tries = may_try(mutex) && waits_deadline_is_valid(deadline);
    int result = tries ? real.pthread_mutex_trylock(mutex) : looks_taken(mutex) ? EBUSY : EAGAIN;
    if (result != EBUSY)
        return waits_count_try(slot, result ? block(mutex, deadline) : 0, false);

    struct wait wait = waits_begin(slot, &mutex->__data.__owner, deadline);
    result = block(mutex, deadline);
    waits_end(&wait);
    return result;
}

static inline bool take_quickly(struct tracker *tracker, pthread_mutex_t *mutex)
{
    struct region_lock *slot = slots_peek(tracker, mutex);
    if (!slot || self.fast_path_pid != atomic_load_explicit(&tracker->pid, memory_order_relaxed) ||
        !slots_is_current(slot, slots_mutex_mark(mutex)) || !mutex_fast_lock(mutex, self.tid))
        return false;
    count_add_alone(&slot->counts.taken, 1);
    return true;
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    struct tracker *tracker = tracker_current;
    bool is_taken = tracker && take_quickly(tracker, mutex);
    /* Not earlier, since an atomic instruction waits for the stores before it. */
    holds_note_take(mutex, CALLER);
    if (__builtin_expect(is_taken, true))
        return 0;
    return tracker_stood_down ? real.pthread_mutex_lock(mutex) : take(mutex, NULL);
}

static inline bool release_quickly(pthread_mutex_t *mutex)
{
    if (!self.fast_path_pid)
        return false;
    /* With one thread, glibc's own needs no atomic instruction. */
    return !__libc_single_threaded && mutex_fast_unlock(mutex);
}

__attribute__((noinline)) static int release_to_waiters(pthread_mutex_t *mutex)
{
    struct hold hold = holds_end(mutex);
    int result = real.pthread_mutex_unlock(mutex);
    holds_charge(&hold, mutex);
    return result;
}

__attribute__((noinline)) static int release(pthread_mutex_t *mutex)
{
    real_require();
    if (tracker_stood_down || !mutex_may_have_waiters(mutex))
        return real.pthread_mutex_unlock(mutex);
    return release_to_waiters(mutex);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    return __builtin_expect(release_quickly(mutex), true) ? 0 : release(mutex);
}

static inline int try(pthread_mutex_t *mutex)
{
    struct region_lock *slot = slots_get(mutex, slots_mutex_mark(mutex));
    return waits_count_try(slot, real.pthread_mutex_trylock(mutex), false);
}

EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    PASS_ON_IF_STOOD_DOWN(pthread_mutex_trylock, mutex);
    holds_note_take(mutex, CALLER);
    return try(mutex);
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_mutex_timedlock, mutex, time);
    holds_note_take(mutex, CALLER);
    return take(mutex, &(struct deadline){.time = time, .clock = CLOCK_REALTIME});
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                   const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_mutex_clocklock, mutex, clock, time);
    holds_note_take(mutex, CALLER);
    return take(mutex, &(struct deadline){.time = time, .clock = clock, .names_clock = true});
}

EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    PASS_ON_IF_STOOD_DOWN(pthread_mutex_init, mutex, attributes);
    struct tracker *tracker = tracker_get();
    int result = real.pthread_mutex_init(mutex, attributes);
    if (tracker && result == 0)
        slots_initialised(tracker, mutex, slots_mutex_mark(mutex));
    return result;
}

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    PASS_ON_IF_STOOD_DOWN(pthread_mutex_destroy, mutex);
    struct tracker *tracker = tracker_get();
    int result = real.pthread_mutex_destroy(mutex);
    if (tracker && result == 0)
        slots_destroyed(tracker, mutex);
    return result;
}

/* glibc's mtx_t is a pthread mutex, but its functions do not call the ones above. */

static int c11_result(int result)
{
    switch (result) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    case ENOMEM:
        return thrd_nomem;
    default:
        return thrd_error;
    }
}

EXPORT int mtx_lock(mtx_t *mutex)
{
    PASS_ON_IF_STOOD_DOWN(mtx_lock, mutex);
    holds_note_take(mutex, CALLER);
    struct tracker *tracker = tracker_current;
    if (tracker && take_quickly(tracker, (pthread_mutex_t *)mutex))
        return thrd_success;
    return c11_result(take((pthread_mutex_t *)mutex, NULL));
}

EXPORT int mtx_unlock(mtx_t *mutex)
{
    PASS_ON_IF_STOOD_DOWN(mtx_unlock, mutex);
    return c11_result(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

EXPORT int mtx_trylock(mtx_t *mutex)
{
    PASS_ON_IF_STOOD_DOWN(mtx_trylock, mutex);
    holds_note_take(mutex, CALLER);
    return c11_result(try((pthread_mutex_t *)mutex));
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(mtx_timedlock, mutex, time);
    holds_note_take(mutex, CALLER);
    return c11_result(
        take((pthread_mutex_t *)mutex, &(struct deadline){.time = time, .clock = CLOCK_REALTIME}));
}

EXPORT int mtx_init(mtx_t *mutex, int type)
{
    PASS_ON_IF_STOOD_DOWN(mtx_init, mutex, type);
    struct tracker *tracker = tracker_get();
    int result = real.mtx_init(mutex, type);
    if (tracker && result == thrd_success)
        slots_initialised(tracker, mutex, slots_mutex_mark((pthread_mutex_t *)mutex));
    return result;
}

EXPORT void mtx_destroy(mtx_t *mutex)
{
    struct tracker *tracker = tracker_get();
    if (tracker)
        slots_destroyed(tracker, mutex);
    real.mtx_destroy(mutex);
}
