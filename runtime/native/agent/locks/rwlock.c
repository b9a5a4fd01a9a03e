/* pthread rwlocks. glibc notes which writer holds one, but not which readers. */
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
    return take(lock, READER, NULL);
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_wrlock, lock);
    return take(lock, WRITER, NULL);
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_tryrdlock, lock);
    struct region_lock *slot = slots_get(lock, slots_rwlock_mark(lock));
    return waits_count_try(slot, try(lock, READER), true);
}

EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_trywrlock, lock);
    struct region_lock *slot = slots_get(lock, slots_rwlock_mark(lock));
    return waits_count_try(slot, try(lock, WRITER), false);
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_timedrdlock, lock, time);
    return take(lock, READER, &(struct deadline){.time = time, .clock = CLOCK_REALTIME});
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_timedwrlock, lock, time);
    return take(lock, WRITER, &(struct deadline){.time = time, .clock = CLOCK_REALTIME});
}

EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_clockrdlock, lock, clock, time);
    return take(lock, READER,
                &(struct deadline){.time = time, .clock = clock, .names_clock = true});
}

EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *time)
{
    PASS_ON_IF_STOOD_DOWN(pthread_rwlock_clockwrlock, lock, clock, time);
    return take(lock, WRITER,
                &(struct deadline){.time = time, .clock = clock, .names_clock = true});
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
