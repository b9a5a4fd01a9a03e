#include "runtime/outside/ruby/collections.h"

#include "runtime/ruby/tables/causes.h"
#include "runtime/ruby/tables/gauges.h"
#include "runtime/ruby/tables/pool_table.h"

enum { READS_TO_SPLIT = 5 };

static uint64_t growth(uint64_t now, uint64_t then)
{
    return now > then ? now - then : 0;
}

static void count_new(struct ruby_collections *collections, const struct gc_stat *now)
{
    struct collector *collector = collections->collector;
    uint64_t count = now->count - collections->last.count;
    uint64_t majors = now->major_count - collections->last.major_count;
    collections->marked = false;
    collections->major = majors == count || (majors && now->major_by != BY_NOTHING);
    if (!collections->started) {
        causes_count_unseen(collector, CAUSE_STARTUP, count, majors);
        return;
    }
    struct collection latest = {
        .time_ns = GCTOP_UNKNOWN, .pause_ns = GCTOP_UNKNOWN, .reclaimed_bytes = GCTOP_UNKNOWN};
    causes_add(collector, &latest, collections->major,
               causes_of(&(struct causes){0}, now, collections->major));
    collector_count(collector, &latest);
    collector_list(collector, latest);
    causes_count_unseen(collector, CAUSE_UNKNOWN, count - 1, majors - collections->major);
    if (majors > collections->major)
        collections->fully_marked_ns = clock_now_ns();
}

/* The time since the previous split is shared out as the reads since then were. */
static void split_time(struct ruby_collections *collections, const struct gc_stat *now,
                       uint64_t time_ns)
{
    struct collector *collector = collections->collector;
    collector_phase_ran(collector, -1, 0, time_ns);
    collections->unsplit_ns += collections->started ? time_ns : 0;
    collections->marking_reads += now->flags.collecting && now->state == GC_MARKING;
    collections->sweeping_reads += now->flags.collecting && now->state == GC_SWEEPING;
    uint64_t reads = collections->marking_reads + collections->sweeping_reads;
    if (reads < READS_TO_SPLIT)
        return;
    uint64_t marking_ns = collections->unsplit_ns / reads * collections->marking_reads;
    count_add(&collector->phases[collections->marking].time_ns, marking_ns);
    count_add(&collector->phases[collections->sweeping].time_ns,
              collections->unsplit_ns - marking_ns);
    collections->marking_reads = collections->sweeping_reads = collections->unsplit_ns = 0;
}

static void add_time(struct ruby_collections *collections, const struct gc_stat *now)
{
    const struct gc_stat *last = &collections->last;
    uint64_t count = now->count - last->count;
    if (now->flags.untimed)
        freshness_stop(&collections->clock);
    else
        freshness_update(&collections->clock);
    if (!collections->vm->layout->gc.marking_ns) {
        split_time(collections, now, growth(now->time_ns, last->time_ns));
        return;
    }
    collector_phase_ran(collections->collector, collections->marking, count,
                        growth(now->marking_ns, last->marking_ns));
    collector_phase_ran(collections->collector, collections->sweeping, count,
                        growth(now->sweeping_ns, last->sweeping_ns));
}

uint64_t ruby_collections_read(struct ruby_collections *collections)
{
    struct gc_stat now;
    struct pool_stats pools;
    const struct gc_stat *last = &collections->last;
    if (!objspace_read(collections->vm, &now, &pools) || now.major_count < last->major_count ||
        now.count - now.major_count < last->count - last->major_count)
        return 0;
    uint64_t count = now.count - last->count;
    if (count)
        count_new(collections, &now);
    add_time(collections, &now);
    pool_table_publish(&pools);
    /* A collection is counted a moment before its state says that it marks. */
    bool marked = now.state == GC_SWEEPING || (now.state == GC_IDLE && !now.flags.collecting);
    if (marked && !collections->marked) {
        collections->marked = true;
        pool_table_marked(&now, collections->major);
        if (collections->major && collections->started)
            collections->fully_marked_ns = clock_now_ns();
    }
    gauges_publish(&now, now.major_count, marked);
    collections->last = now;
    collections->started = true;
    return count;
}

void ruby_collections_describe(const struct ruby_collections *collections, struct agent *agent)
{
    struct about *about = agent->about;
    about[TABLE_GC] = (struct about){
        .note = collections->last.flags.untimed
                    ? "GC.measure_total_time is off, so Ruby does not time its collections."
                    : "Time is GC.total_time: the process's CPU time while it collects.",
        .needs_marking = true,
        .marked_ns = collections->fully_marked_ns,
    };
    about[TABLE_REASONS].note =
        "From outside: a collection between two reads is \"unknown\", and none is timed.";
    about[TABLE_PHASES].note = collections->vm->layout->gc.marking_ns
                                   ? "These are GC.stat's CPU times."
                                   : "Estimated: Ruby's total, shared out by samples of its phase.";
}

void ruby_collections_init(struct ruby_collections *collections, const struct ruby_vm *vm,
                           struct agent *agent, struct collector *collector)
{
    *collections = (struct ruby_collections){
        .vm = vm,
        .collector = collector,
        .marking = collector_phase(collector, "marking", GCTOP_MARK, true),
        .sweeping = collector_phase(collector, "sweeping", GCTOP_SWEEP, true),
    };
    collector_knows(collector, KNOWS_COUNT | KNOWS_TIME);
    FIGURES_FROM(&agent->figures, &collections->clock, TABLE_GC, "time_ns");
    FIGURES_FROM(&agent->figures, &collections->clock, TABLE_PHASES, "time_ns");
    /* Samples tell how long a phase takes, but not how often it runs. */
    static const struct freshness never;
    if (!vm->layout->gc.marking_ns)
        FIGURES_FROM(&agent->figures, &never, TABLE_PHASES, "count");
    causes_declare(agent);
    gauges_init(agent);
    pool_table_init(agent, collector, vm->layout->version);
    ruby_collections_read(collections);
}
