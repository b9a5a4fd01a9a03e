#include "runtime/jvm/agent/sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/locks/lock_events.h"
#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/locks/sampled_waits.h"
#include "runtime/jvm/memory/pools.h"
#include "runtime/jvm/stacks/callsites.h"
#include "runtime/jvm/threads/thread_info.h"
#include "runtime/jvm/threads/thread_list.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/management.h"
#include "runtime/probe/counters/sites.h"

enum { MAX_CORRECTIONS = 8, LONGEST_CYCLE = 64, REMEMBERED_SLOTS = 256 };

static struct thread_list list;
static bool resumed = true;

static struct thread *thread_with(uint64_t id)
{
    /* Thousands of threads may ask after the same holder. */
    static size_t remembered[REMEMBERED_SLOTS];
    size_t *at = &remembered[id % REMEMBERED_SLOTS];
    if (!id || *at >= list.count || list.threads[*at].id != id)
        *at = thread_list_find(list.threads, list.count, id);
    return *at < list.count ? &list.threads[*at] : NULL;
}

static void update_states(JNIEnv *jni)
{
    struct thread *batch[THREAD_INFO_BATCH];
    size_t count = 0;
    for (struct thread *thread = list.threads; thread < list.threads + list.count; thread++) {
        thread->previous_wait_number = thread->state == BLOCKED ? thread->wait_number : 0;
        /* A lock can change hands while a thread lies still waiting for it. */
        if (thread->id && (thread->moved || thread->state == BLOCKED || thread->state == UNSEEN))
            batch[count++] = thread;
        if (count == THREAD_INFO_BATCH) {
            thread_info_states(jni, batch, count);
            count = 0;
        }
    }
    thread_info_states(jni, batch, count);
}

/* One that has only just begun may be about to post its event, so it has to be seen twice. */
static bool had_no_event(const struct thread *thread, uint64_t began_ns)
{
    return thread->state == BLOCKED && !thread->sampled_wait.lock &&
           (resumed || thread->previous_wait_number == thread->wait_number) &&
           lock_waits_visit(thread->id).last_ns < began_ns;
}

/* One batch a sample. Those left out come first the next time. */
static void update_sites(JNIEnv *jni, bool all_wanted, uint64_t began_ns)
{
    static size_t next;
    struct thread *batch[THREAD_INFO_BATCH];
    size_t count = 0;
    for (size_t tried = 0; tried < list.count && count < THREAD_INFO_BATCH; tried++) {
        struct thread *thread = &list.threads[next++ % list.count];
        /* A thread that is busy has no one place. */
        bool waits =
            thread->state > IN_NATIVE || !thread->moved || (thread->state == IN_NATIVE && resumed);
        if (thread->id && waits && !thread->site_is_known &&
            (all_wanted || had_no_event(thread, began_ns)))
            batch[count++] = thread;
    }
    thread_info_sites(jni, batch, count);
}

static void take_sites_from_events(void)
{
    for (struct thread *thread = list.threads; thread < list.threads + list.count; thread++) {
        uint64_t site = lock_waits_visit(thread->id).site;
        if (site && thread->state == BLOCKED) {
            snprintf(thread->site, sizeof thread->site, "%s", sites_name(site));
            thread->site_is_known = thread->site_is_application = thread->site_is_exact = true;
        }
    }
}

/*
 * In interpreted code, ThreadInfo puts a thread that waits for a monitor on the line after the
 * `synchronized`. JVMTI can tell, but may stop the application to, so it is asked once a site.
 */
static void correct_sites(JNIEnv *jni)
{
    struct thread *end = list.threads + list.count;
    int asked = 0;
    for (struct thread *thread = list.threads; thread < end && asked < MAX_CORRECTIONS; thread++) {
        if (!thread->site_is_known || thread->site_is_exact)
            continue;
        char wrong[NAME_BYTES];
        jthread object = (*jni)->GetObjectArrayElement(jni, list.list, thread->list_index);
        uint64_t site = callsites_find(jvmti_env(), jni, object, true);
        (*jni)->DeleteLocalRef(jni, object);
        asked++;
        memcpy(wrong, thread->site, sizeof wrong);
        /* It may have got the monitor and gone elsewhere by now. */
        bool same_method = site && strncmp(sites_name(site), wrong, strcspn(wrong, ":")) == 0;
        for (struct thread *other = thread; other < end; other++) {
            if (!other->site_is_exact && strcmp(other->site, wrong) == 0) {
                snprintf(other->site, sizeof other->site, "%s",
                         same_method ? sites_name(site) : wrong);
                other->site_is_exact = true;
            }
        }
    }
}

static struct thread *holder_for(const struct thread *thread)
{
    return thread && thread->state == BLOCKED && !thread->timed ? thread_with(thread->holder_id)
                                                                : NULL;
}

/* The states were not read at one moment, so a cycle among them proves nothing yet. */
static bool suspect_deadlock(void)
{
    for (struct thread *thread = list.threads; thread < list.threads + list.count; thread++) {
        const struct thread *at = thread->id && !thread->deadlocked ? holder_for(thread) : NULL;
        for (size_t steps = 0; at && steps < LONGEST_CYCLE; steps++, at = holder_for(at))
            if (at == thread)
                return true;
    }
    return false;
}

/* The JVM's own search stops the application. */
static void confirm_deadlocks(JNIEnv *jni)
{
    jobjectArray found = management()->deadlocked_threads(jni, NULL);
    jsize count = java_failed(jni) || !found ? 0 : (*jni)->GetArrayLength(jni, found);
    for (jsize i = 0; i < count; i++) {
        jobject object = (*jni)->GetObjectArrayElement(jni, found, i);
        struct thread *thread = thread_with(thread_list_id(jni, object));
        if (thread)
            thread->deadlocked = true;
        (*jni)->DeleteLocalRef(jni, object);
    }
}

static struct thread *stack_wanted_of(struct sample_request wanted)
{
    for (size_t i = 0; wanted.stack_of_holder && i < list.count; i++)
        if (list.threads[i].state == BLOCKED && list.threads[i].lock_hash == wanted.stack_of_holder)
            return thread_with(list.threads[i].holder_id);
    return thread_with(wanted.stack_of_thread);
}

static bool update_threads(JNIEnv *jni, struct sample_request wanted)
{
    uint64_t began_ns = clock_now_ns();
    if (!thread_list_update(&list, jni))
        return false;
    for (struct thread *thread = list.threads; thread < list.threads + list.count; thread++) {
        if (!thread->listed) {
            sampled_waits_end(thread);
            *thread = (struct thread){0};
        }
        lock_waits_visit(thread->id);
    }
    lock_waits_sweep(began_ns);
    if (!thread_info_init(jni))
        return false;
    thread_list_measure(&list, jni);
    update_states(jni);
    for (size_t i = 0; i < list.count; i++)
        sampled_waits_continue(&list.threads[i], began_ns);
    take_sites_from_events();
    update_sites(jni, wanted.sites, began_ns);
    if (lock_events_is_watched())
        correct_sites(jni);
    for (size_t i = 0; i < list.count; i++)
        if (had_no_event(&list.threads[i], began_ns))
            sampled_waits_begin(&list.threads[i], clock_now_ns());
    if (suspect_deadlock())
        confirm_deadlocks(jni);
    return true;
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

struct sample *sampler_take(JNIEnv *jni, struct sample_request wanted)
{
    bool has_threads = update_threads(jni, wanted);
    size_t count = has_threads ? list.count : 0;
    struct sample *sample = calloc(1, sizeof *sample + count * sizeof *sample->threads);
    if (!sample)
        return NULL;
    struct thread *inspected = has_threads ? stack_wanted_of(wanted) : NULL;
    if (inspected)
        thread_info_stack(jni, inspected, &sample->stack);
    if (count && list.threads)
        memcpy(sample->threads, list.threads, count * sizeof *sample->threads);
    sample->has_threads = has_threads;
    sample->thread_count = count;
    sample->unlisted_count = list.unlisted_count;
    sample->has_pools = pools_read(jni, sample->pools);
    sample->taken_ns = clock_now_ns();
    if (has_threads) {
        count_allocation(jni, sample);
        resumed = false;
    }
    return sample;
}

bool sampler_saw_virtual_threads(JNIEnv *jni, bool look)
{
    if (look && !list.virtual_threads_seen)
        thread_list_update(&list, jni);
    return list.virtual_threads_seen;
}

void sampler_rest(void)
{
    for (size_t i = 0; i < list.count; i++)
        sampled_waits_end(&list.threads[i]);
    resumed = true;
}
