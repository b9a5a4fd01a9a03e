#include "runtime/jvm/agent/serving.h"

#include <stdlib.h>

#include "runtime/jvm/agent/tables.h"
#include "runtime/jvm/agent/worker.h"
#include "runtime/jvm/gc/gc_source.h"
#include "runtime/jvm/locks/lock_events.h"
#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/management.h"
#include "runtime/jvm/vm/settings.h"
#include "runtime/probe/api/probe.h"

#define STALE_NS NS_PER_S

static struct gc_totals totals;
static struct spaces spaces;
static struct sample *sample;
static atomic_bool watched;
static bool deep;
static uint64_t allocation_counted_ns;

static void show(struct sample *next)
{
    tables_show(next);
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
            wanted.sites |= selection->limit || selection->kept_count;
    }
    const char *id = request->detail.id;
    if (id && request->detail_table == TABLE_THREADS)
        wanted.stack_of_thread = strtoull(id, NULL, 10);
    if (id && *id && request->detail_table == TABLE_LOCKS)
        wanted.stack_of_holder = (uint32_t)strtoul(id + 1, NULL, 16);
    return wanted;
}

static void describe_sampled(struct about *about, uint64_t age_ns)
{
    const char *lack = !watched  ? "Threads are read only while the JVM is watched."
                       : !sample ? "The JVM has been too busy, or stopped, to list its threads."
                       : !sample->has_threads ? "Threads need the module java.management."
                                              : NULL;
    about[TABLE_THREADS].note = lack;
    about[TABLE_WAITS].note =
        lack ? lack
             : "Sampled. Threads that wait only in the JDK's own code are idle, and left out.";
    about[TABLE_THREADS].dropped = sample ? sample->unlisted_count : 0;
    about[TABLE_THREADS].age_ns = about[TABLE_WAITS].age_ns = age_ns > STALE_NS ? age_ns : 0;
    about[TABLE_HEAPS].age_ns = sample && sample->has_pools && age_ns > STALE_NS ? age_ns : 0;
    about[TABLE_HEAPS].note = totals.counters.cause.data || (sample && sample->has_pools)
                                  ? NULL
                                  : "With -XX:-UsePerfData, spaces are read only while watched.";
}

static void describe_locks(struct agent *agent, struct progress progress)
{
    struct about *about = &agent->about[TABLE_LOCKS];
    bool timed = lock_events_is_watched();
    about->counted[0] = (struct counted){"", progress.locks_counted_ns};
    agent->about[TABLE_THREADS].counted[0] = (struct counted){"wait_ns", progress.locks_counted_ns};
    about->needs_deep = progress.virtual_threads_run && !deep;
    about->lower_bound = watched && (!lock_events_sees_parking() || progress.virtual_threads_run);
    about->note =
        !watched ? "Locks are counted only while the JVM is watched."
        : about->needs_deep
            ? "Virtual threads run here, so only long waits are seen until deep probes are on."
        : !timed ? "The JVM gives no lock events yet, so only long waits are seen."
        : !lock_events_sees_parking() ? "Of java.util.concurrent's locks, only long waits are seen."
        : progress.virtual_threads_run
            ? "Virtual threads' waits for java.util.concurrent locks are not seen."
        : !instances_exist() ? "No thread has waited for a lock since the attach."
                             : NULL;
    agent->deep.adds = progress.virtual_threads_run ? "the time of every wait for a lock" : NULL;
    agent->deep.cost = "virtual threads switch more slowly, until the JVM exits";
    agent->deep.on = deep;
    agent->deep.permanent = !jvmti_env_is_taken();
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
    describe_locks(totals.agent, worker_progress());
}

/* This runs after the probe's table of locks has put its own count there. */
static void extend(void *context, struct json_writer *out)
{
    (void)context;
    totals.agent->about[TABLE_LOCKS].dropped = instances_dropped() + lock_waits_dropped();
    tables_write_deadlocks(out);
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
    tables_init(agent);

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
