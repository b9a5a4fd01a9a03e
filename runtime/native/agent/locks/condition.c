/*
 * A wait on a condition releases its mutex without a call that we see, and so ends a hold. The wait
 * itself is left to the server's sampler, and each hook ends in a jump.
 */
#include "runtime/native/agent/locks/holds.h"
#include "runtime/native/agent/locks/mutex_state.h"
#include "runtime/native/agent/process/real.h"

#ifdef __x86_64__
/* A program from before glibc 2.3.2 has another kind of condition, and must not be bound to us. */
#define NEWER_VERSION(name) __asm__(".symver gctop_hook_" #name ", " #name "@@GLIBC_2.3.2")
#else
#define NEWER_VERSION(name) EXPORT __typeof__(name) name __attribute__((alias("gctop_hook_" #name)))
#endif

static void end_hold(pthread_mutex_t *mutex)
{
    real_require();
    if (!mutex_may_have_waiters(mutex))
        return;
    struct hold hold = holds_end(mutex);
    holds_charge(&hold, mutex);
}

EXPORT __typeof__(pthread_cond_wait) gctop_hook_pthread_cond_wait;
EXPORT __typeof__(pthread_cond_timedwait) gctop_hook_pthread_cond_timedwait;

int gctop_hook_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    end_hold(mutex);
    return real.pthread_cond_wait(condition, mutex);
}

int gctop_hook_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      const struct timespec *time)
{
    end_hold(mutex);
    return real.pthread_cond_timedwait(condition, mutex, time);
}

NEWER_VERSION(pthread_cond_wait);
NEWER_VERSION(pthread_cond_timedwait);

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *time)
{
    end_hold(mutex);
    return real.pthread_cond_clockwait(condition, mutex, clock, time);
}

EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    end_hold((pthread_mutex_t *)mutex);
    return real.cnd_wait(condition, mutex);
}

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time)
{
    end_hold((pthread_mutex_t *)mutex);
    return real.cnd_timedwait(condition, mutex, time);
}
