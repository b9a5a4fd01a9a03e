#include "runtime/jvm/agent/serving.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/jvm/agent/worker.h"
#include "runtime/jvm/gc/gc_source.h"
#include "runtime/jvm/locks/holders.h"
#include "runtime/jvm/locks/instances.h"
#include "runtime/jvm/locks/lock_events.h"
#include "runtime/jvm/locks/lock_table.h"
#include "runtime/jvm/memory/allocations.h"
#include "runtime/jvm/memory/ranges.h"
#include "runtime/jvm/stacks/stack_reader.h"
#include "runtime/jvm/threads/deadlocks.h"
#include "runtime/jvm/threads/thread_table.h"
#include "runtime/jvm/threads/waits.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/management.h"
#include "runtime/jvm/vm/settings.h"
#include "runtime/probe/api/probe.h"

#define STALE_NS NS_PER_S
#define DEFERRED_NOTE                                                                              \
    "This JVM is slow to stop, and finding what threads wait on would stop it several times. "     \
    "That, and the search for deadlocks, is put off until it is quicker."

static struct gc_totals totals;
static struct spaces spaces;
static struct sample *sample;
static struct thread_sample threads;
static struct freshness sampled = {.fresh_ns = STALE_NS};
static atomic_bool watched;
static bool deep;
static uint64_t allocation_counted_ns;

static void show(struct sample *next)
{
    threads = (struct thread_sample){.count = next ? next->thread_count : 0,
                                     .threads = next ? next->threads : NULL};
    lock_table_show(&threads, next ? &next->virtual_waits : NULL);
    count_set(&sampled.updated_ns, next ? next->taken_ns : 0);
    free(sample);
    sample = next;
    if (next && next->allocation_counted_ns) {
        allocation_counted_ns = next->allocation_counted_ns;
        count_set(&totals.collector->allocated_bytes, next->allocated_bytes);
        collector_knows(totals.collector, KNOWS_ALLOCATED);
    }
}

static void follow_demand(void *context, struct demand demand)
{
    (void)context;
    /* One that was taken for an earlier monitor is of no use to the next. */
    if (demand.watched != watched) {
        free(worker_take());
        show(NULL);
    }
    watched = demand.watched;
    deep = demand.deep;
    worker_demand(demand);
}

static struct sample_request sample_request_for(const struct request *request)
{
    struct sample_request wanted = {0};
    for (size_t i = 0; i < request->selection_count; i++) {
        const struct selection *selection = &request->selections[i];
        if (selection->table == TABLE_THREADS || selection->table == TABLE_WAITS)
            wanted.stacks |= selection->limit || selection->kept_count;
    }
    const char *id = request->detail.id;
    if (id && request->detail_table == TABLE_THREADS)
        wanted.stack_of_thread = strtoull(id, NULL, 10);
    if (id && *id && request->detail_table == TABLE_LOCKS)
        wanted.stack_of_holder = (uint32_t)strtoul(id + 1, NULL, 16);
    return wanted;
}

/* NULL unless a slow stop keeps the worker from reading stacks for a good while. */
static const char *stacks_note(void)
{
    static char note[192];
    uint64_t now_ns = clock_now_ns();
    if (sample->stacks_resume_ns < now_ns + 5 * NS_PER_S || !stack_reader_stops_all())
        return NULL;
    snprintf(note, sizeof note,
             "Reading stacks stops this whole JVM, and the last stop was slow, so gctop reads none "
             "for another %" PRIu64 " s.",
             (sample->stacks_resume_ns - now_ns) / NS_PER_S);
    return note;
}

static void describe_sampled(struct about *about, uint64_t age_ns)
{
    const char *lack = !watched              ? "Threads are read only while the JVM is watched."
                       : java_heap_is_full() ? "The Java heap is full. Listing threads would add "
                                               "collections, so gctop tries only twice a minute."
                       : !sample ? "The JVM has been too busy, or stopped, to list its threads."
                       : !sample->has_threads ? "Threads need the module java.management."
                                              : stacks_note();
    about[TABLE_THREADS].note = sample && sample->management_deferred ? DEFERRED_NOTE : lack;
    about[TABLE_WAITS].note = lack ? lack : "Sampled.";
    about[TABLE_HOLDERS].note =
        lack ? lack : "Sampled. Holds of less than about 0.1 ms are missed.";
    about[TABLE_THREADS].dropped = sample ? sample->unlisted_count : 0;
    about[TABLE_THREADS].age_ns = about[TABLE_WAITS].age_ns = age_ns > STALE_NS ? age_ns : 0;
    about[TABLE_HEAPS].age_ns = sample && sample->has_pools && age_ns > STALE_NS ? age_ns : 0;
    about[TABLE_HEAPS].note = totals.counters.cause.data || (sample && sample->has_pools)
                                  ? NULL
                                  : "With -XX:-UsePerfData, spaces are read only while watched.";
}

static const char *locks_note(bool virtual_threads_run)
{
    if (!watched)
        return "Locks are counted only while the JVM is watched.";
    if (virtual_threads_run && !deep)
        return "Virtual threads run here, so waits are only sampled, and theirs for monitors are "
               "not seen, until deep probes are on.";
    if (!lock_events_are_on())
        return "The JVM gives no lock events yet, so only long waits are seen.";
    if (lock_events_parking() == HOOK_YIELDED)
        return "Another agent has hooked Unsafe.park, and gctop has yielded: of "
               "java.util.concurrent's locks, only long waits are seen.";
    if (lock_events_parking() == HOOK_OFF)
        return "Of java.util.concurrent's locks, only long waits are seen.";
    if (virtual_threads_run)
        return sample && sample->sees_virtual_waits
                   ? "Virtual threads' waits for java.util.concurrent locks are sampled: they have "
                     "a time, but no count."
                   : "Virtual threads' waits for java.util.concurrent locks are seen only in part, "
                     "or not at all.";
    return instances_exist() ? NULL : "No thread has waited for a lock since the attach.";
}

static void describe_locks(struct agent *agent, struct progress progress)
{
    struct about *about = &agent->about[TABLE_LOCKS];
    about->counted[0] = (struct counted){.field = "", .ns = progress.locks_counted_ns};
    agent->about[TABLE_THREADS].counted[0] =
        (struct counted){.field = "wait_ns", .ns = progress.locks_counted_ns};
    about->needs_deep = progress.virtual_threads_run && !deep;
    about->lower_bound =
        watched && (lock_events_parking() != HOOK_ON || progress.virtual_threads_run);
    about->note = locks_note(progress.virtual_threads_run);
}

static void describe_deep(struct agent *agent, bool virtual_threads_run)
{
    agent->deep.on = deep;
    agent->deep.permanent = virtual_threads_run && !jvmti_env_is_taken();
    if (virtual_threads_run) {
        agent->deep.adds = "allocation sites, waits for monitors, and platform threads' short "
                           "waits for other locks";
        agent->deep.cost = "virtual threads switch more slowly, until the JVM exits";
    } else {
        agent->deep.adds = totals.release >= 11
                               ? "the code that allocates and keeps memory"
                               : "the code that takes direct memory or defines classes";
        agent->deep.cost = "up to 1% of a core";
    }
}

static void prepare(void *context, const struct request *request)
{
    (void)context;
    if (!request->passive && !request->final)
        worker_ask(sample_request_for(request), false);
    struct sample *newer = watched ? worker_take() : NULL;
    if (newer)
        show(newer);
    gc_source_refresh();
    if (request->final)
        gc_source_finish();
    spaces_refresh(&spaces, sample && sample->has_pools ? sample->pools : NULL);

    gc_source_describe(watched, allocation_counted_ns);
    describe_sampled(totals.agent->about, sample ? clock_now_ns() - sample->taken_ns : 0);
    struct progress progress = worker_progress();
    describe_locks(totals.agent, progress);
    describe_deep(totals.agent, progress.virtual_threads_run);
    allocations_describe(&totals.agent->about[TABLE_ALLOCATIONS]);
}

static void extend(void *context, struct json_writer *out)
{
    (void)context;
    deadlocks_write(&threads, out);
}

static void add_tables(struct agent *agent)
{
    agent->tables[TABLE_THREADS] = thread_table(&threads);
    agent->tables[TABLE_WAITS] = waits_init();
    agent->tables[TABLE_LOCKS] = lock_table_init();
    agent->tables[TABLE_HOLDERS] = holders_init();
    allocations_init(&totals);
    FIGURES_FROM(&agent->figures, &sampled, TABLE_GAUGES, "jvm.direct_buffer_bytes", "jvm.carriers",
                 "jvm.virtual_threads", "jvm.queued_virtual_threads");
}

void serving_start(uint64_t loaded_ns)
{
    struct agent *agent = probe_agent();
    char version[64];
    totals.agent = agent;
    totals.collector = probe_collector();
    totals.family = settings_family();
    totals.release = hotspot_release();
    hotspot_counters(&totals.counters);
    gc_totals_init(&totals);
    spaces_init(&spaces, &totals, settings_heap_limit_bytes());
    settings_define(&agent->metadata, totals.family);
    gc_source_init(&totals);
    management_init();
    add_tables(agent);
    ranges_define(agent, totals.family == ZGC);
    worker_init(&totals);

    uint64_t created_ns = counters_created_ns(&totals.counters);
    agent->started_ns = created_ns ? created_ns : loaded_ns;
    agent->demand = follow_demand;
    agent->prepare = prepare;
    agent->extend = extend;
    counter_text(totals.counters.version, version, sizeof version);
    gctop_serve("jvm", *version ? version : hotspot_version(), NULL);
}

void serving_wind_up(void)
{
    if (watched)
        worker_ask((struct sample_request){0}, true);
}
