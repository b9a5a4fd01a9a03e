#include "runtime/jvm/agent/sampler.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/locks/holders.h"
#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/locks/sampled_waits.h"
#include "runtime/jvm/memory/direct_buffers.h"
#include "runtime/jvm/memory/pools.h"
#include "runtime/jvm/threads/carriers.h"
#include "runtime/jvm/threads/deadlocks.h"
#include "runtime/jvm/threads/safepoint_delays.h"
#include "runtime/jvm/threads/thread_info.h"
#include "runtime/jvm/threads/thread_stacks.h"
#include "runtime/jvm/threads/waits.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/management.h"
#include "runtime/probe/counters/sites.h"

static struct thread_list list;
/* No sample has been taken since watching began. */
static bool resumed = true;

/* A lock can change hands, and a carrier its virtual thread, unnoticed by a thread's CPU clock. */
static bool may_have_changed(const struct thread *thread)
{
    return thread->moved || thread->state == BLOCKED || thread->state == UNSEEN ||
           thread->is_carrier;
}

/*
 * The JDK's management classes take, as they start, some ten locks that other threads have taken
 * before. Under biased locking each of those stops the application, so they wait while stops are
 * slow.
 */
static bool must_defer_management(const struct gc_totals *totals)
{
    static uint64_t seen_count, seen_ns, look_again_ns;
    static bool may_start;
    if (may_start || clock_now_ns() < look_again_ns)
        return !may_start;
    const bool *biased = hotspot_flag("UseBiasedLocking");
    uint64_t count = gc_totals_figure(totals, SAFEPOINTS) - seen_count;
    uint64_t reaching_ns = gc_totals_figure(totals, REACHING_NS) - seen_ns;
    seen_count += count;
    seen_ns += reaching_ns;
    look_again_ns = clock_now_ns() + 30 * NS_PER_S;
    may_start =
        !biased || !*biased || reaching_ns < 100 * NS_PER_MS || reaching_ns < count * 5 * NS_PER_MS;
    return !may_start;
}

static bool update_states(JNIEnv *jni, bool deferred)
{
    if (!thread_list_update(&list, jni))
        return false;
    EACH_THREAD(&list, thread)
    {
        if (!thread->listed) {
            sampled_waits_end(thread);
            *thread = (struct thread){.holder_slot = -1};
        }
        thread->same_wait = true;
    }
    if (!deferred && !thread_info_init(jni))
        return false;
    thread_list_measure(&list, jni);
    if (deferred)
        thread_info_update_without_locks(&list, jni);
    else
        thread_info_update(&list, jni, may_have_changed);
    deadlocks_find(&list, jni);
    return true;
}

static void update_lock_waits(uint64_t began_ns)
{
    EACH_THREAD(&list, thread)
    {
        struct lock_waits_state events = lock_waits_visit(thread->id);
        sampled_waits_continue(thread, began_ns);
        if (thread->state == BLOCKED && events.site)
            thread->site = sites_name(events.site);
        /* A wait that has only just begun may be about to post its event, so it is seen twice. */
        if (thread->state == BLOCKED && !thread->sampled_wait.lock &&
            (resumed || thread->same_wait) && events.last_ns < began_ns)
            sampled_waits_begin(thread, clock_now_ns());
        if (events.total_ns + thread->sampled_wait.total_ns > thread->lock_wait_ns)
            thread->lock_wait_ns = events.total_ns + thread->sampled_wait.total_ns;
    }
    lock_waits_sweep(began_ns);
}

static void update_stacks(JNIEnv *jni, struct sample_request wanted)
{
    struct thread *inspected = thread_list_find(&list, wanted.stack_of_thread);
    EACH_THREAD(&list, thread)
    if (thread->holder_slot >= 0 && thread->lock_hash == wanted.stack_of_holder)
        inspected = thread_list_at(&list, thread->holder_slot);
    if (inspected && !inspected->stack_read)
        thread_stacks_read(&list, jni, &inspected, 1);
    thread_stacks_update(&list, jni, !wanted.stacks);
}

static void sample_carriers(JNIEnv *jni, struct gc_totals *totals, uint64_t elapsed_ns)
{
    const struct thread *carrier = NULL;
    struct scheduler scheduler = {0};
    EACH_THREAD(&list, thread)
    {
        carrier = thread->is_carrier ? thread : carrier;
        if (thread->is_carrier)
            gc_totals_add(totals, PINNED_NS, thread->state == PINNED ? elapsed_ns : 0);
    }
    bool known = carriers_read_scheduler(jni, thread_list_object(&list, jni, carrier), &scheduler);
    gctop_gauge_set(totals->figures[CARRIER_LIMIT],
                    known ? scheduler.carrier_limit : GCTOP_UNKNOWN);
    gctop_gauge_set(totals->figures[QUEUED_VIRTUAL_THREADS],
                    known ? scheduler.queued : GCTOP_UNKNOWN);
}

static bool sample_virtual_waits(JNIEnv *jni, struct gc_totals *totals, struct virtual_waits *waits,
                                 uint64_t elapsed_ns)
{
    if (!java_enter(jni, 16 * MAX_VIRTUAL_WAITS))
        return false;
    bool whole = virtual_waits_read(waits, jni) && waits->thread_count < MAX_VIRTUAL_THREADS;
    gctop_gauge_set(totals->figures[VIRTUAL_THREADS], whole ? waits->thread_count : GCTOP_UNKNOWN);
    for (struct virtual_wait *wait = waits->all; wait < waits->all + waits->count; wait++) {
        if (wait->waiters)
            waits_add(&wait->member, wait->waiters, elapsed_ns);
        if (wait->member.state != BLOCKED)
            continue;
        sampled_waits_add_virtual(&wait->member, wait->waiters * elapsed_ns);
        holders_sample_virtual(&list, jni, wait, wait->waiters * elapsed_ns);
    }
    java_leave(jni);
    return whole;
}

/* Each thread that waits now is taken to have done so since the last round. */
static void sample_waits(JNIEnv *jni, struct gc_totals *totals, struct sample *sample,
                         bool with_stacks)
{
    static uint64_t previous_ns;
    uint64_t now_ns = clock_now_ns(), elapsed_ns = resumed ? 0 : now_ns - previous_ns;
    previous_ns = now_ns;
    EACH_THREAD(&list, thread)
    if (with_stacks && thread_stacks_is_waiting(thread))
        waits_add(thread, 1, elapsed_ns);
    if (list.virtual_threads_seen) {
        sample_carriers(jni, totals, elapsed_ns);
        sample->sees_virtual_waits =
            sample_virtual_waits(jni, totals, &sample->virtual_waits, elapsed_ns);
    }
    if (with_stacks)
        waits_end_round();
}

static void count_allocation(JNIEnv *jni, struct sample *sample)
{
    static uint64_t before_bytes, before_ns, all_bytes, all_ns;
    /* The JVM's own total has the threads that came and went too, but JDK 8's is far off. */
    bool has_total = management()->total_allocated && hotspot_release() > 8;
    jlong total =
        has_total ? management()->total_allocated(jni, NULL) : (jlong)list.allocated_bytes;
    uint64_t now_bytes =
        java_failed(jni) || total < (jlong)before_bytes ? before_bytes : (uint64_t)total;
    if (!resumed) {
        all_bytes += now_bytes - before_bytes;
        all_ns += sample->taken_ns - before_ns;
    }
    before_bytes = now_bytes;
    before_ns = sample->taken_ns;
    sample->allocated_bytes = all_bytes;
    sample->allocation_counted_ns = all_ns;
}

struct sample *sampler_take(JNIEnv *jni, struct gc_totals *totals, struct sample_request wanted)
{
    uint64_t began_ns = clock_now_ns();
    bool deferred = must_defer_management(totals), has_threads = update_states(jni, deferred);
    size_t count = has_threads ? list.slots.count : 0;
    struct sample *sample = calloc(1, sizeof *sample + count * sizeof *sample->threads);
    if (!sample)
        return NULL;
    if (count) {
        safepoint_delays_measure(&list, jni, totals);
        update_stacks(jni, wanted);
        sample->stacks_resume_ns = clock_now_ns() + stack_reader_wait_ns(FOR_THREADS);
    }
    update_lock_waits(began_ns);
    if (count) {
        memcpy(sample->threads, list.slots.items, count * sizeof *sample->threads);
        sample_waits(jni, totals, sample, wanted.stacks);
    }
    sample->has_threads = has_threads;
    sample->thread_count = count;
    sample->unlisted_count = list.unlisted_count;
    sample->management_deferred = deferred;
    sample->has_pools = !deferred && !java_heap_is_full() && pools_read(jni, sample->pools);
    direct_buffers_read(jni, totals->figures[DIRECT_BYTES]);
    sample->taken_ns = clock_now_ns();
    if (has_threads) {
        count_allocation(jni, sample);
        resumed = false;
    }
    return sample;
}

void sampler_look_at_holders(JNIEnv *jni)
{
    holders_sample(&list, jni);
}

bool sampler_saw_virtual_threads(JNIEnv *jni, bool look)
{
    if (look && !list.virtual_threads_seen)
        thread_list_update(&list, jni);
    return list.virtual_threads_seen;
}

void sampler_rest(JNIEnv *jni)
{
    EACH_THREAD(&list, thread)
    sampled_waits_end(thread);
    thread_list_release(&list, jni);
    holders_rest();
    waits_end_round();
    resumed = true;
}
