#include "runtime/jvm/agent/worker.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/jvm/agent/sampler.h"
#include "runtime/jvm/gc/gc_source.h"
#include "runtime/jvm/locks/lock_events.h"
#include "runtime/jvm/memory/allocations.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/probe/base/spawn.h"
#include "runtime/probe/base/stopwatch.h"

#define TICK_NS (500 * NS_PER_MS)
/* On average. The gaps are random, so that no rhythm of the program's lines up with them. */
#define HOLDERS_EVERY_NS (25 * NS_PER_MS)
/* With no polls, a sample still has to forget the threads that have ended. */
#define LONGEST_GAP_NS (10 * NS_PER_S)
/* How long the server waits. The first sample loads some classes. */
#define PATIENCE_NS (200 * NS_PER_MS)
#define FIRST_PATIENCE_NS (2 * NS_PER_S)
#define LOOK_FOR_PAUSE_NS (10 * NS_PER_MS)
/* Sampling takes at most this share of the time, however hard the agent is polled. */
enum { REST_FACTOR = 20 };

/* Guards what follows. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t called = PTHREAD_COND_INITIALIZER, answered = PTHREAD_COND_INITIALIZER;
static struct order {
    uint64_t number;
    struct demand demand;
    bool sample, last;
    struct sample_request wanted;
} order;
static uint64_t done_number, deadline_ns, rested_ns;
static bool started;

static struct gc_totals *totals;
static struct sample *_Atomic newest;
static JNIEnv *attached; /* while the worker is a Java thread */
static struct stopwatch locks_counted;
static atomic_bool virtual_threads_run;

static void wait_until(pthread_cond_t *condition, uint64_t until_ns)
{
    struct timespec until = {.tv_sec = (time_t)(until_ns / NS_PER_S),
                             .tv_nsec = (long)(until_ns % NS_PER_S)};
    pthread_cond_clockwait(condition, &mutex, CLOCK_MONOTONIC, &until);
}

/* The samplers adapt to what they cost over a whole tick, however often monitors poll. */
static void switch_deep_probes(JNIEnv *jni, bool on)
{
    static uint64_t switched_ns;
    static bool was_on;
    if (on == was_on && clock_now_ns() - switched_ns < TICK_NS / 2)
        return;
    allocations_switch(jni, on);
    was_on = on;
    switched_ns = clock_now_ns();
}

/* Returns false if it has to try again. */
static bool switch_probes(JNIEnv *jni, struct demand demand)
{
    bool look =
        hotspot_has_virtual_threads() && demand.watched && !stopwatch_is_running(&locks_counted);
    virtual_threads_run = sampler_saw_virtual_threads(jni, look);
    bool locks_need_deep = virtual_threads_run && !demand.deep;
    bool settled = gc_source_watch(jni, demand.watched, !locks_need_deep);
    settled &= lock_events_watch(jni, demand.watched && !locks_need_deep);
    switch_deep_probes(jni, demand.watched && demand.deep);
    if (!demand.watched)
        sampler_rest(jni);
    stopwatch_run(&locks_counted, demand.watched);
    return settled;
}

static bool carry_out_in(JNIEnv *jni, const struct order *job, uint64_t *sampled_ns)
{
    if (!java_enter(jni, 64))
        return false;
    bool settled = switch_probes(jni, job->demand);
    bool due = job->sample || clock_now_ns() - *sampled_ns > LONGEST_GAP_NS;
    if (job->demand.watched && due && !java_heap_is_full()) {
        struct sample *sample = sampler_take(jni, totals, job->wanted);
        if (sample)
            free(atomic_exchange(&newest, sample));
        *sampled_ns = clock_now_ns();
    }
    java_leave(jni);
    gc_source_refresh();
    return settled;
}

/* It is a Java thread only while it must be: an exit waits 300 ms for one in native code. */
static bool carry_out(const struct order *job, uint64_t *sampled_ns)
{
    JNIEnv *jni = attached;
    static bool retired;
    static uint64_t retry_ns;
    JavaVM *vm = hotspot_vm();
    JavaVMAttachArgs as = {.version = JNI_VERSION_1_6, .name = "gctop"};
    if (retired || (!jni && !job->demand.watched))
        return true;
    if (!jni && clock_now_ns() < retry_ns)
        return false;
    if (!jni && (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &as) != JNI_OK) {
        /* The heap is full, and each try costs the JVM a full collection. */
        retry_ns = clock_now_ns() + 3 * LONGEST_GAP_NS;
        return false;
    }
    bool settled = carry_out_in(jni, job, sampled_ns);
    retired = job->last;
    if ((retired || (settled && !job->demand.watched)) && (*vm)->DetachCurrentThread(vm) == JNI_OK)
        jni = NULL;
    attached = jni;
    return settled;
}

/* Until the next tick or order. It has the mutex before and after. */
static void wait_for_work(bool settled)
{
    uint64_t tick_ns = clock_now_ns() + TICK_NS;
    if (order.number == done_number && settled && !order.demand.watched)
        pthread_cond_wait(&called, &mutex);
    for (uint64_t now_ns; order.number == done_number && (now_ns = clock_now_ns()) < tick_ns;) {
        wait_until(&called,
                   now_ns + HOLDERS_EVERY_NS / 2 + hash_combine(0, now_ns) % HOLDERS_EVERY_NS);
        if (!attached || !order.demand.watched || java_heap_is_full())
            continue;
        pthread_mutex_unlock(&mutex);
        sampler_look_at_holders(attached);
        pthread_mutex_lock(&mutex);
    }
}

static void *work(void *unused)
{
    uint64_t sampled_ns = clock_now_ns();
    bool settled = true, warm = false;
    pthread_setname_np(pthread_self(), "gctop worker");
    pthread_mutex_lock(&mutex);
    for (;;) {
        wait_for_work(settled);
        struct order job = order;
        order.sample = false;
        pthread_mutex_unlock(&mutex);
        uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        settled = carry_out(&job, &sampled_ns);
        cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        pthread_mutex_lock(&mutex);
        if (job.sample && warm)
            rested_ns = clock_now_ns() + REST_FACTOR * cpu_ns;
        warm = job.demand.watched && (warm || job.sample);
        done_number = job.number;
        pthread_cond_broadcast(&answered);
    }
    return unused;
}

/* A worker that is still on an earlier order keeps its deadline, so nobody waits for it twice. */
static void call(uint64_t patience_ns)
{
    if (order.number++ == done_number)
        deadline_ns = clock_now_ns() + patience_ns;
    started = started || spawn_thread(NULL, work, NULL) == 0;
    pthread_cond_signal(&called);
}

void worker_init(struct gc_totals *the_totals)
{
    totals = the_totals;
}

void worker_demand(struct demand demand)
{
    pthread_mutex_lock(&mutex);
    order.demand = demand;
    rested_ns = 0;
    call(FIRST_PATIENCE_NS);
    pthread_mutex_unlock(&mutex);
}

static void await_answer(void)
{
    while (started && done_number != order.number && clock_now_ns() < deadline_ns) {
        pthread_mutex_unlock(&mutex);
        bool pausing = gc_source_refresh();
        pthread_mutex_lock(&mutex);
        if (pausing && done_number != order.number) {
            /* Most pauses are short enough to sit out. */
            uint64_t soon_ns = clock_now_ns() + 5 * LOOK_FOR_PAUSE_NS;
            deadline_ns = soon_ns < deadline_ns ? soon_ns : deadline_ns;
        }
        if (done_number != order.number)
            wait_until(&answered, clock_now_ns() + LOOK_FOR_PAUSE_NS);
    }
}

void worker_settle(void)
{
    pthread_mutex_lock(&mutex);
    await_answer();
    pthread_mutex_unlock(&mutex);
}

void worker_ask(struct sample_request wanted, bool last)
{
    static bool asked_before;
    pthread_mutex_lock(&mutex);
    bool wants_more =
        wanted.stacks > order.wanted.stacks ||
        (wanted.stack_of_thread && wanted.stack_of_thread != order.wanted.stack_of_thread) ||
        (wanted.stack_of_holder && wanted.stack_of_holder != order.wanted.stack_of_holder);
    /* A new question is answered sooner than a repeated one, but not without bound. */
    if (last || clock_now_ns() + (wants_more ? PATIENCE_NS : 0) >= rested_ns) {
        order.sample = true;
        order.last |= last;
        order.wanted = wanted;
        call(asked_before || last ? PATIENCE_NS : FIRST_PATIENCE_NS);
        asked_before = true;
    }
    await_answer();
    pthread_mutex_unlock(&mutex);
}

struct sample *worker_take(void)
{
    return atomic_exchange(&newest, NULL);
}

struct progress worker_progress(void)
{
    return (struct progress){.virtual_threads_run = virtual_threads_run,
                             .locks_counted_ns = stopwatch_read_ns(&locks_counted)};
}
