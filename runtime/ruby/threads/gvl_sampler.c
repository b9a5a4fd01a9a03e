#include "runtime/ruby/threads/gvl_sampler.h"

#include <unistd.h>

#include "runtime/ruby/tables/thread_table.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/postponed_job.h"

enum { SEARCHED_WORDS = 56 };

/*
 * Two stretches of 3.1's private structures, the same in all its releases. Where they lie is found
 * at load, from values that are known then.
 */
struct link {
    const struct link *next, *previous;
};

struct scheduler {
    const char *owner;
    pthread_mutex_t lock;
    struct link queue;
    const void *timer;
    int timer_error;
    pthread_cond_t switching[2];
    int yielding[2];
    const void *running_context;
    const char *main_thread;
};

struct native {
    pthread_t thread;
    pid_t tid;
    uint32_t flags, running_time_us;
    struct link in_queue;
};

struct sample {
    pid_t holder, waiters[MAX_THREADS];
    size_t waiter_count;
};

static struct scheduler *scheduler;
static size_t native_offset;

static bool works;
/* Held while `scheduler` is used, so that it can be closed. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *thread_struct(VALUE object)
{
    /* The fifth word of a typed-data object. */
    return ((const char *const *)vm_pointer(object))[4];
}

void gvl_sampler_init(void)
{
    const char *self = thread_struct(rb_thread_current());
    const char **ractor = ruby_single_main_ractor;
    for (size_t i = 0; !native_offset && i < SEARCHED_WORDS / 2; i++)
        if (pthread_equal(((const pthread_t *)self)[i], pthread_self()))
            native_offset = i * sizeof(pthread_t);
    for (size_t i = 0; ractor && native_offset && !scheduler && i < SEARCHED_WORDS; i++) {
        struct scheduler *found = (struct scheduler *)&ractor[i];
        if (found->owner == self && found->main_thread == thread_struct(rb_thread_main()))
            scheduler = found;
    }
    works = scheduler;
}

bool gvl_sampler_works(void)
{
    return works;
}

static pid_t tid_of(const char *ruby_thread, pid_t pid)
{
    /* After a fork, the surviving thread still has its old id on record. */
    return ruby_thread == scheduler->main_thread
               ? pid
               : ((const struct native *)(ruby_thread + native_offset))->tid;
}

/* Ruby holds this lock for moments only, and so do we. */
static bool lock_scheduler(void)
{
    pthread_mutex_lock(&mutex);
    if (scheduler && pthread_mutex_lock(&scheduler->lock) == 0)
        return true;
    pthread_mutex_unlock(&mutex);
    return false;
}

static void unlock_scheduler(void)
{
    pthread_mutex_unlock(&scheduler->lock);
    pthread_mutex_unlock(&mutex);
}

void gvl_sampler_trigger_job(void)
{
    if (!postponed_job_is_requested() || !lock_scheduler())
        return;
    /* With the GVL free and its lock held, no Ruby code runs that could race with us. */
    if (!scheduler->owner && ruby_single_main_ractor)
        postponed_job_trigger();
    unlock_scheduler();
}

static void take_sample(struct sample *sample, pid_t pid)
{
    sample->holder = 0;
    sample->waiter_count = 0;
    if (!lock_scheduler())
        return;
    if (scheduler->owner)
        sample->holder = tid_of(scheduler->owner, pid);
    for (const struct link *link = scheduler->queue.next;
         link != &scheduler->queue && sample->waiter_count < MAX_THREADS; link = link->next) {
        const char *waiter = (const char *)link - offsetof(struct native, in_queue) - native_offset;
        sample->waiters[sample->waiter_count++] = tid_of(waiter, pid);
    }
    unlock_scheduler();
}

bool gvl_sampler_sample(uint64_t elapsed_ns)
{
    static struct sample sample;
    take_sample(&sample, getpid());
    thread_table_begin_gvl_sample();
    thread_table_add_gvl_sample(sample.holder, GVL_HELD, elapsed_ns);
    for (size_t i = 0; i < sample.waiter_count; i++)
        thread_table_add_gvl_sample(sample.waiters[i], GVL_WAITING, elapsed_ns);
    return sample.holder;
}

void gvl_sampler_close(void)
{
    pthread_mutex_lock(&mutex);
    scheduler = NULL;
    pthread_mutex_unlock(&mutex);
}

void gvl_sampler_forked(void)
{
    /* Ruby makes the scheduler's own lock anew. */
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    /* A Ractor other than the main one takes its place if it forks. */
    if (scheduler && !ruby_single_main_ractor)
        scheduler = NULL;
}
