/*
 * Tells a semaphore that guards a pool from one that counts jobs. The thread that takes a permit
 * from a pool is the one that gives it back, while jobs are posted by other threads. The waits are
 * left to the server's sampler, and each hook ends in a jump.
 */
#include "runtime/native/agent/process/real.h"
#include "runtime/native/agent/process/sandbox.h"
#include "runtime/native/agent/process/tracker.h"

enum { MAX_HELD = 4, MAX_SCORE = 8 };

/* The semaphores that this thread has waited on lately, and not posted since. */
static THREAD_LOCAL const sem_t *held[MAX_HELD];
static THREAD_LOCAL unsigned next_held;

static const sem_t **find_held(const sem_t *semaphore)
{
    for (size_t i = 0; i < MAX_HELD; i++)
        if (held[i] == semaphore)
            return &held[i];
    return NULL;
}

static void score(const sem_t *semaphore, int change)
{
    struct tracker *tracker = tracker_if_started();
    struct region_semaphore *record =
        tracker ? region_semaphore(tracker->region, (uintptr_t)semaphore) : NULL;
    if (!record || count_get(&record->address) != (uintptr_t)semaphore)
        return;
    int score = atomic_load_explicit(&record->pool_score, memory_order_relaxed) + change;
    if (score >= -MAX_SCORE && score <= MAX_SCORE)
        atomic_store_explicit(&record->pool_score, score, memory_order_relaxed);
}

/* Only a semaphore that somebody has to wait for gets a record. */
static void note_wait(sem_t *semaphore)
{
    int permits = 1;
    real_require();
    if (tracker_stood_down)
        return;
    sem_getvalue(semaphore, &permits);
    struct tracker *tracker = permits > 0 || sandbox_is_likely() ? NULL : tracker_get();
    struct region_semaphore *record =
        tracker ? region_semaphore(tracker->region, (uintptr_t)semaphore) : NULL;
    if (record && count_get(&record->address) != (uintptr_t)semaphore) {
        record->pool_score = 0;
        count_set(&record->address, (uintptr_t)semaphore);
        tracker_note_thread(tracker->region);
    }
    if (!find_held(semaphore))
        held[next_held++ % MAX_HELD] = semaphore;
}

EXPORT int sem_wait(sem_t *semaphore)
{
    note_wait(semaphore);
    return real.sem_wait(semaphore);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *time)
{
    note_wait(semaphore);
    return real.sem_timedwait(semaphore, time);
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time)
{
    note_wait(semaphore);
    return real.sem_clockwait(semaphore, clock, time);
}

EXPORT int sem_trywait(sem_t *semaphore)
{
    note_wait(semaphore);
    return real.sem_trywait(semaphore);
}

/* A signal handler may call it. A post by a stranger weighs more, since workers post jobs too. */
EXPORT int sem_post(sem_t *semaphore)
{
    real_require();
    const sem_t **place = find_held(semaphore);
    if (place)
        *place = NULL;
    score(semaphore, place ? 1 : -MAX_SCORE / 2);
    return real.sem_post(semaphore);
}
