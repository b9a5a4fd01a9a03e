#include "runtime/ruby/gc/collections.h"

#include "runtime/probe/api/probe.h"
#include "runtime/ruby/gc/size_pools.h"
#include "runtime/ruby/reader/objspace.h"
#include "runtime/ruby/tables/causes.h"
#include "runtime/ruby/tables/gauges.h"
#include "runtime/ruby/tables/pool_table.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"
#include "runtime/ruby/vm/postponed_job.h"

/* For Ractors, which run postponed jobs in parallel. Nothing that can wait for Ruby runs under it.
 */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct counting {
    bool open, hooked;
    struct gc_stat last;
    struct causes causes;
    uint64_t majors;
    uint64_t started_count, pause_began_ns; /* of the last collection that the hooks saw start */

    /* The collection under way, or the latest. */
    struct collection collection;
    bool listed, major, marked, compacted, compacting;
} counting;
static atomic_bool ever_missed, just_missed, seen_in_ractor;
static count_t settled_count, fully_marked_ns;
static struct freshness gc_time;
static int marking, sweeping, compacting;

static void list_collection(void)
{
    if (!counting.listed)
        collector_list(probe_collector(), counting.collection);
    counting.listed = true;
}

static bool is_timed(void)
{
    return counting.collection.time_ns != GCTOP_UNKNOWN;
}

static void count_collection(const struct gc_stat *now)
{
    list_collection();
    bool seen = counting.hooked && counting.started_count == now->count;
    if (counting.hooked && !seen)
        ever_missed = just_missed = true;
    counting.major = now->major_count != counting.last.major_count;
    counting.majors += counting.major;
    counting.listed = counting.marked = counting.compacted = false;
    counting.collection = (struct collection){.time_ns = seen ? 0 : GCTOP_UNKNOWN,
                                              .pause_ns = seen ? 0 : GCTOP_UNKNOWN,
                                              .reclaimed_bytes = GCTOP_UNKNOWN};
    causes_add(probe_collector(), &counting.collection, counting.major,
               causes_of(&counting.causes, now, counting.major));
    collector_count(probe_collector(), &counting.collection);
    if (seen && counting.pause_began_ns)
        collector_pausing(probe_collector(), counting.collection.reasons[0],
                          counting.pause_began_ns);
}

static bool hooks_keep_time(void)
{
    return counting.hooked && !ever_missed;
}

static uint64_t growth_ns(uint64_t now_ns, uint64_t then_ns)
{
    return now_ns > then_ns ? now_ns - then_ns : 0;
}

static void add_ruby_reported_time(const struct gc_stat *now)
{
    struct collector *collector = probe_collector();
    const struct gc_stat *last = &counting.last;
    if (vm_version() < 303) {
        collector_phase_ran(collector, -1, 0, growth_ns(now->time_ns, last->time_ns));
        return;
    }
    uint64_t count = now->count - last->count;
    collector_phase_ran(collector, marking, count, growth_ns(now->marking_ns, last->marking_ns));
    collector_phase_ran(collector, sweeping, count, growth_ns(now->sweeping_ns, last->sweeping_ns));
}

/* With GC.measure_total_time off, Ruby's own clock stands still. */
static void check_clock(const struct gc_stat *now)
{
    if (now->flags.untimed && !hooks_keep_time())
        freshness_stop(&gc_time);
    else
        freshness_update(&gc_time);
}

static void record_stat(const struct gc_stat *now)
{
    if (now->count > counting.last.count)
        count_collection(now);
    if (now->state != GC_MARKING && !counting.marked) {
        counting.marked = true;
        causes_marked(&counting.causes, now);
        count_set(&settled_count, now->count);
        pool_table_marked(now, counting.major);
        if (counting.major)
            count_set(&fully_marked_ns, clock_now_ns());
    }
    if (counting.marked && !is_timed() && !rb_during_gc())
        list_collection();
    if (!hooks_keep_time())
        add_ruby_reported_time(now);
    check_clock(now);
    counting.last = *now;
    gauges_publish(now, counting.majors, counting.marked);
    size_pools_publish(now);
}

static struct gc_stat update(void)
{
    struct gc_stat now = gc_stat_read();
    pthread_mutex_lock(&mutex);
    if (counting.open && now.count >= counting.last.count)
        record_stat(&now);
    pthread_mutex_unlock(&mutex);
    return now;
}

void collections_update(void)
{
    update();
}

void collections_sample(void)
{
    struct gc_stat now = update();
    gauges_sample(&now);
}

bool collections_is_settled(void)
{
    return count_get(&settled_count) == rb_gc_count();
}

/* ObjectSpace.reachable_objects_from and its like call this too, outside a collection. */
static void on_mark(void *unused)
{
    (void)unused;
    if (!rb_during_gc() || !counting.open || rb_gc_count() == counting.last.count)
        return;
    if (!vm_in_main_ractor())
        seen_in_ractor = true;
    collections_update();
    postponed_job_trigger();
}

static void on_compact(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    if (counting.open && !counting.compacted && !counting.listed) {
        int row = cause_row(probe_collector(), counting.major, CAUSE_COMPACT);
        collection_add_reason(&counting.collection, row);
        count_add(&probe_collector()->reasons[row].count, 1);
        counting.compacted = counting.compacting = true;
    }
    pthread_mutex_unlock(&mutex);
}

void collections_init(void)
{
    static const struct vm_data_type canary = {
        .name = "gctop/canary", .mark = on_mark, .compact = on_compact};
    struct collector *collector = probe_collector();
    marking = collector_phase(collector, "marking", GCTOP_MARK, true);
    sweeping = collector_phase(collector, "sweeping", GCTOP_SWEEP, true);
    compacting = collector_phase(collector, "compacting", GCTOP_COMPACT, true);
    collector_knows(collector, KNOWS_COUNT | KNOWS_TIME);
    causes_declare(probe_agent());
    FIGURES_FROM(&probe_agent()->figures, &gc_time, TABLE_GC, "time_ns");
    vm_keep(rb_data_typed_object_wrap(0, &counting, &canary));
}

void collections_open(bool forked)
{
    struct gc_stat now = gc_stat_read();
    pthread_mutex_lock(&mutex);
    if (forked) {
        gauges_inherited(now.count, now.allocated_objects);
    } else {
        causes_count_unseen(probe_collector(), CAUSE_STARTUP, now.count, now.major_count);
    }
    counting = (struct counting){
        .open = true,
        .last = now,
        .causes = {.due = counting.causes.due, .oldmalloc_limit = now.oldmalloc_bytes.limit},
        .majors = forked ? 0 : now.major_count,
        .listed = true,
    };
    ever_missed = just_missed = seen_in_ractor = false;
    count_set(&fully_marked_ns, 0);
    record_stat(&now);
    pthread_mutex_unlock(&mutex);
}

void collections_close(void)
{
    collections_sample();
    pthread_mutex_lock(&mutex);
    if (counting.open)
        list_collection();
    counting.open = false;
    pthread_mutex_unlock(&mutex);
}

void collections_forked(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    counting.open = false;
}

void collections_hooked(bool hooked)
{
    collections_update();
    pthread_mutex_lock(&mutex);
    counting.hooked = hooked;
    /* Its later pauses will not be seen. */
    if (!hooked && is_timed()) {
        list_collection();
        counting.collection.time_ns = GCTOP_UNKNOWN;
    }
    pthread_mutex_unlock(&mutex);
}

void collections_starting(uint64_t pause_began_ns)
{
    pthread_mutex_lock(&mutex);
    counting.started_count = rb_gc_count();
    counting.pause_began_ns = pause_began_ns;
    /* Its reason is known once the canary is marked. */
    collector_pausing(probe_collector(), -1, pause_began_ns);
    pthread_mutex_unlock(&mutex);
    postponed_job_trigger();
}

static void record_pause(const struct pause *pause, bool finished)
{
    struct collector *collector = probe_collector();
    uint64_t pause_ns = pause->marking_ns + pause->sweeping_ns;
    collector_paused(collector, pause_ns);
    if (hooks_keep_time()) {
        collector_phase_ran(collector, marking, pause->marked, pause->marking_ns);
        collector_phase_ran(collector, counting.compacting ? compacting : sweeping,
                            counting.compacting || (finished && !counting.compacted),
                            pause->sweeping_ns);
    }
    if (counting.listed || !is_timed())
        return;
    counting.collection.time_ns += pause_ns;
    counting.collection.pause_ns += pause_ns;
    collector_charge(collector, &counting.collection, pause_ns);
    if (finished)
        list_collection();
}

void collections_paused(const struct pause *pause)
{
    /* Incremental marking may reach the canary only in a later pause. */
    if (pause->marked || rb_gc_count() != counting.last.count)
        collections_update();
    bool finished = gc_stat_state() == GC_IDLE;
    pthread_mutex_lock(&mutex);
    if (counting.open)
        record_pause(pause, finished);
    counting.compacting = false;
    counting.pause_began_ns = 0;
    collector_pausing(probe_collector(), -1, 0);
    pthread_mutex_unlock(&mutex);
}

/* Never waits: a Ruby thread that has the mutex is about to publish the same. */
static void refresh_from_memory(const struct ruby_vm *vm)
{
    struct gc_stat now;
    struct pool_stats pools;
    if (pthread_mutex_trylock(&mutex) != 0)
        return;
    if (counting.open && objspace_read(vm, &now, &pools)) {
        pool_table_publish(&pools);
        gauges_publish(&now, counting.majors, now.state != GC_MARKING);
        gauges_sample(&now);
        check_clock(&now);
    }
    pthread_mutex_unlock(&mutex);
}

void collections_describe(struct agent *agent)
{
    static const enum table_id tables[] = {TABLE_GC, TABLE_ALLOCATIONS};
    if (own_vm())
        refresh_from_memory(own_vm());
    for (size_t i = 0; i < LENGTH(tables); i++) {
        agent->about[tables[i]].needs_marking = true;
        agent->about[tables[i]].marked_ns = count_get(&fully_marked_ns);
    }
    if (!count_get(&gc_time.updated_ns))
        agent->about[TABLE_GC].note =
            "GC.measure_total_time is off, so Ruby does not time its collections.";
}

bool collections_seen_in_ractor(void)
{
    return seen_in_ractor;
}

bool collections_ever_missed(void)
{
    return ever_missed;
}

bool collections_just_missed(void)
{
    return atomic_exchange(&just_missed, false);
}
