#include "runtime/ruby/threads/gvl_sampler.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/probe/base/spawn.h"
#include "runtime/ruby/threads/thread_table.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/postponed_job.h"

enum { MEAN_INTERVAL_US = 5000, REST_US_A_WAITER = 20, SAMPLES_A_SWEEP = 200, SEARCHED_WORDS = 56 };
/* A longer gap, as after SIGSTOP, is left uncounted rather than judged by one sample. */
#define MAX_GAP_NS (100 * NS_PER_MS)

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

static pthread_t thread;
static atomic_bool running;
static count_t counted_ns;
/* Held while `scheduler` is used, so that it can be closed. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *thread_struct(VALUE object)
{
    /* The fifth word of a typed-data object. */
    return ((const char *const *)vm_pointer(object))[4];
}

bool gvl_sampler_init(void)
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
    return scheduler;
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

static void mark(pid_t tid, enum gvl_state state, uint64_t elapsed_ns)
{
    struct thread *record = tid > 0 ? threads_of_tid(tid) : NULL;
    if (!record)
        return;
    record->state = state;
    count_add(state == GVL_HELD ? &record->hold.total_ns : &record->gvl_wait.total_ns, elapsed_ns);
}

static void record_sample(const struct sample *sample, uint64_t elapsed_ns)
{
    threads_set_away();
    mark(sample->holder, GVL_HELD, elapsed_ns);
    for (size_t i = 0; i < sample->waiter_count; i++)
        mark(sample->waiters[i], GVL_WAITING, elapsed_ns);
    count_add(&gvl_lock.counts.wait_ns, sample->waiter_count * elapsed_ns);
    count_add(&counted_ns, elapsed_ns);
}

static void *keep_sampling(void *unused)
{
    static struct sample sample;
    pid_t pid = getpid();
    uint64_t last_ns = clock_now_ns();
    unsigned seed = (unsigned)last_ns;
    size_t rest_us = 0; /* a long queue costs more to read */
    pthread_setname_np(pthread_self(), "gctop sampler");
    for (unsigned count = 1; running; count++) {
        /* At random, so as not to fall into step with the program. */
        usleep(MEAN_INTERVAL_US / 2 + rand_r(&seed) % MEAN_INTERVAL_US + rest_us);
        take_sample(&sample, pid);
        uint64_t now_ns = clock_now_ns();
        record_sample(&sample, now_ns - last_ns < MAX_GAP_NS ? now_ns - last_ns : MAX_GAP_NS);
        rest_us = sample.waiter_count * REST_US_A_WAITER;
        last_ns = now_ns;
        gvl_sampler_trigger_job();
        if (count % SAMPLES_A_SWEEP == 0)
            threads_remove_ended();
    }
    threads_set_away();
    threads_remove_ended();
    return unused;
}

void gvl_sampler_run(bool run)
{
    if (run == running || (run && !scheduler))
        return;
    running = run;
    if (run)
        running = spawn_thread(&thread, keep_sampling, NULL) == 0;
    else
        pthread_join(thread, NULL);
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
    running = false;
    count_set(&counted_ns, 0);
    /* A Ractor other than the main one takes its place if it forks. */
    if (scheduler && !ruby_single_main_ractor)
        scheduler = NULL;
}

uint64_t gvl_sampler_counted_ns(void)
{
    return count_get(&counted_ns);
}
