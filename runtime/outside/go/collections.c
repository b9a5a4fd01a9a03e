#include "runtime/outside/go/collections.h"

enum { RING = 256, MAX_NEW_CYCLES = 1 << 20 };
#define PERIOD_NS (120 * NS_PER_S)
#define KIND "full"

struct totals {
    uint64_t count, forced, paused_ns, last_ended_ns;
};

/* The latest pauses, each the sum of a cycle's two, and their ends by the wall clock. */
struct ring {
    uint64_t pause_ns[RING], ended_ns[RING];
};

static bool read_totals(const struct go_program *program, struct totals *totals,
                        struct go_cycle *cycle)
{
    const struct go_layout *layout = program->layout;
    const struct go_field fields[] = {
        GO_FIELD(GO_STATS, layout->stats_count, 4, &totals->count),
        GO_FIELD(GO_STATS, layout->stats_forced, 4, &totals->forced),
        GO_FIELD(GO_STATS, layout->stats_paused, 8, &totals->paused_ns),
        GO_FIELD(GO_STATS, layout->stats_last_end, 8, &totals->last_ended_ns),
        GO_FIELD(GO_WORK, layout->work_forced, 1, &cycle->is_forced),
        GO_FIELD(GO_WORK, layout->work_began, 8, &cycle->began_ns),
        GO_FIELD(GO_WORK, layout->work_marking, 8, &cycle->marking_ns),
        GO_FIELD(GO_WORK, layout->work_marked, 8, &cycle->marked_ns),
        GO_FIELD(GO_WORK, layout->work_ended, 8, &cycle->ended_ns),
        GO_FIELD(GO_WORK, layout->work_heap_at_end, 8, &cycle->heap_at_end_bytes),
        GO_FIELD(GO_WORK, layout->work_heap_marked, 8, &cycle->heap_marked_bytes),
        GO_FIELD(GO_WORK, layout->work_cycles, 4, &cycle->number)};
    return go_program_read(program, fields, LENGTH(fields));
}

static void read_ring(const struct go_program *program, struct ring *ring)
{
    uint64_t stats = program->globals[GO_STATS];
    remote_read(program->remote, stats + program->layout->stats_pauses, ring->pause_ns,
                sizeof ring->pause_ns);
    remote_read(program->remote, stats + program->layout->stats_pause_ends, ring->ended_ns,
                sizeof ring->ended_ns);
}

/* The next cycle overwrites the start of the latest first, which the previous read may have seen.
 */
static bool complete_latest(const struct go_collections *collections, const struct totals *totals,
                            struct go_cycle *cycle)
{
    if (cycle->number != totals->count && collections->under_way.number == totals->count) {
        cycle->number = totals->count;
        cycle->is_forced = collections->under_way.is_forced;
        cycle->began_ns = collections->under_way.began_ns;
        cycle->marking_ns = collections->under_way.marking_ns;
    }
    return cycle->number == totals->count && cycle->ended_ns == totals->last_ended_ns &&
           cycle->began_ns <= cycle->marking_ns && cycle->marking_ns <= cycle->marked_ns &&
           cycle->marked_ns <= cycle->ended_ns;
}

static void count_phase(struct collector *collector, const char *name, enum gctop_group group,
                        bool stops, uint64_t time_ns)
{
    collector_phase_ran(collector, collector_phase(collector, name, group, stops), 1, time_ns);
}

/* `cycle` is NULL for one that was missed, whose marking is then `marking_ns`. */
static void count_cycle(struct collector *collector, const char *reason,
                        const struct go_cycle *cycle, uint64_t pause_ns, uint64_t marking_ns,
                        uint64_t ended_ns)
{
    struct collection collection = {
        .pause_ns = pause_ns, .reclaimed_bytes = GCTOP_UNKNOWN, .ended_ns = ended_ns};
    if (cycle) {
        marking_ns = cycle->marked_ns - cycle->marking_ns;
        count_phase(collector, "sweep termination", GCTOP_SWEEP, true,
                    cycle->marking_ns - cycle->began_ns);
        count_phase(collector, "mark termination", GCTOP_MARK, true,
                    cycle->ended_ns - cycle->marked_ns);
        if (cycle->heap_at_end_bytes >= cycle->heap_marked_bytes)
            collection.reclaimed_bytes = cycle->heap_at_end_bytes - cycle->heap_marked_bytes;
    } else {
        count_phase(collector, "both terminations", GCTOP_OTHER, true, pause_ns);
    }
    count_phase(collector, "concurrent mark", GCTOP_MARK, false, marking_ns);
    collection.time_ns = cycle ? cycle->ended_ns - cycle->began_ns : pause_ns + marking_ns;
    collection_add_reason(&collection, collector_reason(collector, KIND, reason));
    collector_count(collector, &collection);
    collector_charge(collector, &collection, collection.time_ns);
    collector_paused(collector, pause_ns);
    if (!cycle)
        collection.time_ns = GCTOP_UNKNOWN;
    collector_list(collector, collection);
}

static void count_in_bulk(struct collector *collector, const char *reason, uint64_t count)
{
    int row = count ? collector_reason(collector, KIND, reason) : -1;
    count_add(&collector->count, count);
    if (row >= 0)
        count_add(&collector->reasons[row].count, count);
}

/* A cycle seen under way is on average half done. No more can have marked than time has passed. */
static uint64_t estimate_marking(struct go_collections *collections, const struct go_cycle *latest,
                                 uint64_t missed, uint64_t now_ns)
{
    const struct go_cycle *earlier = &collections->under_way;
    uint64_t *usual_ns = &collections->usual_marking_ns;
    uint64_t seen_ns = latest ? latest->marked_ns - latest->marking_ns
                       : earlier->number && earlier->marking_ns < collections->read_ns
                           ? 2 * (collections->read_ns - earlier->marking_ns)
                           : *usual_ns;
    *usual_ns = *usual_ns ? *usual_ns - *usual_ns / 4 + seen_ns / 4 : seen_ns;
    uint64_t since_ns = earlier->number ? earlier->began_ns : collections->read_ns;
    uint64_t room_ns = missed && since_ns < now_ns ? (now_ns - since_ns) / missed : 0;
    return *usual_ns < room_ns ? *usual_ns : room_ns;
}

/* Only forced cycles are counted as such. The other reasons follow from the time and the goal. */
static void count_new(struct go_collections *collections, const struct totals *totals,
                      const struct go_cycle *latest, bool was_limited, uint64_t now_ns)
{
    struct ring ring;
    uint64_t left = totals->count - collections->count;
    uint64_t forced =
        totals->forced > collections->forced ? totals->forced - collections->forced : 0;
    read_ring(collections->program, &ring);
    uint64_t marking_ns = estimate_marking(collections, latest, left - (latest != NULL), now_ns);
    collections->has_estimates |= left > (latest != NULL);
    /* Half of the ring is left alone, since the program may be overwriting it. */
    if (left > RING / 2) {
        uint64_t lost = left - RING / 2, lost_forced = forced > RING / 2 ? forced - RING / 2 : 0;
        lost_forced = lost_forced < lost ? lost_forced : lost;
        count_in_bulk(collections->collector, "forced", lost_forced);
        count_in_bulk(collections->collector, "unknown", lost - lost_forced);
        collections->forced += lost_forced;
        forced -= lost_forced;
        left -= lost;
    }
    for (; left; left--, was_limited = collections->pacer.is_limited) {
        uint64_t at = (totals->count - left) % RING, before = (at + RING - 1) % RING;
        const struct go_cycle *cycle = left == 1 ? latest : NULL;
        bool last_is_forced = latest && latest->is_forced;
        bool is_forced = forced && (left == 1 || forced > last_is_forced);
        bool is_periodic =
            ring.ended_ns[before] && ring.ended_ns[at] - ring.ended_ns[before] >= PERIOD_NS;
        forced -= is_forced;
        collections->forced += is_forced;
        count_cycle(collections->collector,
                    is_forced     ? "forced"
                    : is_periodic ? "periodic"
                    : was_limited ? "memory limit"
                                  : "heap growth",
                    cycle, ring.pause_ns[at], marking_ns,
                    totals->last_ended_ns -
                        (ring.ended_ns[(totals->count - 1) % RING] - ring.ended_ns[at]));
    }
}

/* The runtime keeps the collector's share of all CPU time up to the end of the latest cycle. */
static void read_cpu(struct go_collections *collections)
{
    const struct go_layout *layout = collections->program->layout;
    uint64_t bits, resized_ns, earlier_ns, ended_ns;
    const struct go_field fields[] = {
        GO_FIELD(GO_STATS, layout->stats_last_end, 8, &ended_ns),
        GO_FIELD(GO_STATS, layout->stats_cpu_share, 8, &bits),
        GO_FIELD(GO_SCHEDULER, layout->scheduler_resized, 8, &resized_ns),
        GO_FIELD(GO_SCHEDULER, layout->scheduler_earlier_cpu, 8, &earlier_ns)};
    double share;
    if (!go_program_read(collections->program, fields, LENGTH(fields)))
        return;
    memcpy(&share, &bits, sizeof share);
    double cpu_ns = share * ((double)earlier_ns + ((double)ended_ns - (double)resized_ns) *
                                                      (double)collections->pacer.procs);
    if (share <= 1 && cpu_ns > (double)collections->cpu_ns && cpu_ns < 0x1p62)
        collections->cpu_ns = (uint64_t)cpu_ns;
}

/*
 * A heap that only grows is collected each time it doubles, so what is live lags far behind. If
 * most of what the latest cycle found new has survived, so will most of what is new since.
 */
static void note_survival(struct go_collections *collections, const struct go_cycle *cycle)
{
    double at_end = (double)cycle->heap_at_end_bytes, percent = collections->pacer.percent;
    double added = percent > 0 ? at_end * percent / (100 + percent) : 0;
    double share = added > 0 ? 1 - (at_end - (double)cycle->heap_marked_bytes) / added : 0;
    collections->survival = !cycle->is_forced && share >= 0.5 && share <= 1 ? share : 0;
}

static void set_floor(struct go_collections *collections)
{
    const struct go_pacer *pacer = &collections->pacer;
    uint64_t used = pacer->allocated_bytes - pacer->freed_bytes;
    uint64_t added =
        used > pacer->marked_bytes && used < INT64_MAX ? used - pacer->marked_bytes : 0;
    count_set(&collections->collector->floor_bytes,
              pacer->marked_bytes + (uint64_t)(collections->survival * (double)added));
}

static void read_sizes(struct go_collections *collections)
{
    struct collector *collector = collections->collector;
    struct go_pacer pacer;
    if (!go_pacer_read(collections->program, &pacer))
        return;
    collections->pacer = pacer;
    read_cpu(collections);
    count_raise(&collector->allocated_bytes, pacer.allocated_bytes);
    count_raise(&collector->reclaimed_bytes, pacer.freed_bytes);
    count_set(&collector->live_bytes, pacer.marked_bytes);
    set_floor(collections);
    count_set(&collector->limit_bytes, pacer.limit_bytes);
    uint64_t known = count_get(&collector->known) & ~(uint64_t)KNOWS_LIMIT;
    count_set(&collector->known, known | KNOWS_ALLOCATED | KNOWS_RECLAIMED |
                                     (collections->count ? KNOWS_LIVE | KNOWS_FLOOR : 0) |
                                     (pacer.limit_bytes ? KNOWS_LIMIT : 0));
}

void go_collections_read(struct go_collections *collections, bool for_poll)
{
    struct totals totals;
    struct go_cycle cycle;
    uint64_t now_ns = clock_now_ns();
    if (!read_totals(collections->program, &totals, &cycle))
        return;
    bool has_new = totals.count - collections->count - 1 < MAX_NEW_CYCLES;
    bool was_limited = collections->pacer.is_limited;
    if (has_new || for_poll)
        read_sizes(collections);
    if (has_new) {
        struct go_cycle latest = cycle;
        bool is_whole = complete_latest(collections, &totals, &latest);
        count_new(collections, &totals, is_whole ? &latest : NULL, was_limited, now_ns);
        note_survival(collections, &latest);
        set_floor(collections);
        collections->count = totals.count;
        collections->last_ended_ns = totals.last_ended_ns;
        collector_knows(collections->collector, KNOWS_LIVE | KNOWS_FLOOR);
    }
    /* A cycle adds its pause to this total a moment before it counts itself. */
    if (cycle.number == totals.count || cycle.began_ns > totals.last_ended_ns)
        count_raise(&collections->collector->pause_ns, totals.paused_ns);
    bool is_marking = cycle.number == totals.count + 1 && cycle.began_ns > totals.last_ended_ns &&
                      cycle.marking_ns >= cycle.began_ns;
    collections->under_way = is_marking ? cycle : (struct go_cycle){.number = 0};
    collections->read_ns = now_ns;
}

void go_collections_init(struct go_collections *collections, const struct go_program *program,
                         struct collector *collector)
{
    struct totals totals;
    struct go_cycle cycle;
    struct ring ring;
    read_totals(program, &totals, &cycle);
    read_ring(program, &ring);
    totals.forced = totals.forced < totals.count ? totals.forced : totals.count;
    *collections = (struct go_collections){.program = program,
                                           .collector = collector,
                                           .last_ended_ns = totals.last_ended_ns,
                                           .count = totals.count,
                                           .forced = totals.forced,
                                           .read_ns = clock_now_ns()};
    collector_knows(collector, KNOWS_COUNT | KNOWS_PAUSES | KNOWS_TIME | KNOWS_CONCURRENT);
    count_in_bulk(collector, "forced", totals.forced);
    count_in_bulk(collector, "before gctop", totals.count - totals.forced);
    for (size_t i = 0; i < RING && i < totals.count; i++)
        collector_paused(collector, ring.pause_ns[i]);
    count_set(&collector->pause_ns, totals.paused_ns);
    read_sizes(collections);
    note_survival(collections, &cycle);
}
