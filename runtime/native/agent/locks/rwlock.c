/* pthread rwlocks. glibc notes which writer holds one, but not which readers. */
#include "runtime/native/agent/locks/holds.h"
#include "runtime/native/agent/locks/waits.h"
#include "runtime/native/agent/process/real.h"

enum side { WRITER, READER };

static int block(pthread_rwlock_t *lock, enum side side, const struct deadline *deadline)
{
    if (!deadline)
        return (side == READER ? real.pthread_rwlock_rdlock : real.pthread_rwlock_wrlock)(lock);
    if (deadline->names_clock)
        return (side == READER ? real.pthread_rwlock_clockrdlock : real.pthread_rwlock_clockwrlock)(
            lock, deadline->clock, deadline->time);
    return (side == READER ? real.pthread_rwlock_timedrdlock
                           : real.pthread_rwlock_timedwrlock)(lock, deadline->time);
}

static inline int try(pthread_rwlock_t *lock, enum side side)
{
    return (side == READER ? real.pthread_rwlock_tryrdlock : real.pthread_rwlock_trywrlock)(lock);
}

__attribute__((noinline)) static int wait_for(pthread_rwlock_t *lock, enum side side,
                                              const struct deadline *deadline,
                                              struct region_lock *slot)
{
    struct wait wait = waits_begin(slot, &lock->__data.__cur_writer, deadline);
    int result = block(lock, side, deadline);
    waits_end(&wait);
    return result;
}

static inline int take(pthread_rwlock_t *lock, enum side side, const struct deadline *deadline)
{
    struct region_lock *slot = slots_get(lock, slots_rwlock_mark(lock));
    if (!slot || !waits_deadline_is_valid(deadline))
        return block(lock, side, deadline);
    int result = try(lock, side);
    if (result == EBUSY)
        return wait_for(lock, side, deadline, slot);
    return waits_count_try(slot, result ? block(lock, side, deadline) : 0, side == READER);
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_rdlock, lock);
    holds_note_take(lock, CALLER);
    return take(lock, READER, NULL);
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_wrlock, lock);
    holds_note_take(lock, CALLER);
    return take(lock, WRITER, NULL);
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_tryrdlock, lock);
    holds_note_take(lock, CALLER);
    struct region_lock *slot = slots_get(lock, slots_rwlock_mark(lock));
    return waits_count_try(slot, try(lock, READER), true);
}

EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_trywrlock, lock);
    holds_note_take(lock, CALLER);
    struct region_lock *slot = slots_get(lock, slots_rwlock_mark(lock));
    return waits_count_try(slot, try(lock, WRITER), false);
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_timedrdlock, lock, time);
    holds_note_take(lock, CALLER);
    return take(lock, READER, &(struct deadline){.time = time, .clock = CLOCK_REALTIME});
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_timedwrlock, lock, time);
    holds_note_take(lock, CALLER);
    return take(lock, WRITER, &(struct deadline){.time = time, .clock = CLOCK_REALTIME});
}

EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_clockrdlock, lock, clock, time);
    holds_note_take(lock, CALLER);
    return take(lock, READER,
                &(struct deadline){.time = time, .clock = clock, .names_clock = true});
}

EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_clockwrlock, lock, clock, time);
    holds_note_take(lock, CALLER);
    return take(lock, WRITER,
                &(struct deadline){.time = time, .clock = clock, .names_clock = true});
}

/* Of several readers, the last to leave is the one that the writers were waiting for. */
static inline bool may_wake_waiters(const pthread_rwlock_t *lock)
{
    enum { WRITE_PHASE = 1, WRITER_PRESENT = 2, ONE_READER = 8 };
    unsigned state = __atomic_load_n(&lock->__data.__readers, __ATOMIC_RELAXED);
    return state & WRITER_PRESENT && (state & WRITE_PHASE || state / ONE_READER == 1);
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    real_require();
    if (tracker_stood_down || !may_wake_waiters(lock))
        return real.pthread_rwlock_unlock(lock);
    struct hold hold = holds_end(lock);
    int result = real.pthread_rwlock_unlock(lock);
    if (hold.slot)
        holds_charge(&hold, lock);
    return result;
}

EXPORT int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_init, lock, attributes);
    struct tracker *tracker = tracker_get();
    int result = real.pthread_rwlock_init(lock, attributes);
    if (tracker && result == 0)
        slots_initialised(tracker, lock, slots_rwlock_mark(lock));
    return result;
}

EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_destroy, lock);
    struct tracker *tracker = tracker_get();
    int result = real.pthread_rwlock_destroy(lock);
    if (tracker && result == 0)
        slots_destroyed(tracker, lock);
    return result;
}
