#include "runtime/jvm/gc/timeline.h"

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void timeline_resume(struct timeline *timeline)
{
    timeline->depth = 0;
    collector_pausing(timeline->collector, -1, 0);
}

void timeline_pause_began(struct timeline *timeline, int64_t id, int reason, uint64_t at_ns)
{
    if (timeline->depth == MAX_NESTING)
        timeline->depth = 0;
    timeline->pauses[timeline->depth++] = (struct open_pause){.id = id};
    collector_pausing(timeline->collector, reason, least(at_ns, clock_now_ns()));
}

bool timeline_is_pausing(const struct timeline *timeline, int64_t id)
{
    return timeline->depth && timeline->pauses[timeline->depth - 1].id == id;
}

void timeline_part(struct timeline *timeline, const char *name, enum gctop_group group,
                   uint64_t time_ns)
{
    struct open_pause *pause = &timeline->pauses[timeline->depth - 1];
    if (pause->part_count == MAX_PARTS)
        return;
    pause->parts[pause->part_count].phase = collector_phase(timeline->collector, name, group, true);
    pause->parts[pause->part_count++].time_ns = time_ns;
}

/* The parts are rounded, so they are cut to fit the pause; what they leave over is "Other". */
static void share_out(struct collector *collector, const struct open_pause *pause, uint64_t left_ns)
{
    int other = collector_phase(collector, "Other", GCTOP_OTHER, true);
    for (size_t i = 0; i < pause->part_count; i++) {
        if (pause->parts[i].phase == other)
            continue;
        uint64_t time_ns = least(pause->parts[i].time_ns, left_ns);
        collector_phase_ran(collector, pause->parts[i].phase, 1, time_ns);
        left_ns -= time_ns;
    }
    collector_phase_ran(collector, other, 1, left_ns);
}

uint64_t timeline_pause_ended(struct timeline *timeline, int64_t id, const char *name,
                              enum gctop_group group, uint64_t at_ns, uint64_t time_ns)
{
    static const struct open_pause unannounced;
    struct collector *collector = timeline->collector;
    const struct open_pause *pause =
        timeline_is_pausing(timeline, id) ? &timeline->pauses[--timeline->depth] : &unannounced;
    uint64_t own_ns = time_ns - least(pause->nested_ns, time_ns);
    if (pause->part_count)
        share_out(collector, pause, own_ns);
    else
        collector_phase_ran(collector, collector_phase(collector, name, group, true), 1, own_ns);

    if (timeline->depth && pause != &unannounced) {
        timeline->pauses[timeline->depth - 1].nested_ns += time_ns;
        return own_ns;
    }
    timeline_resume(timeline);
    collector_paused(collector, time_ns);
    size_t place = timeline->past_count++ % PAUSES_REMEMBERED;
    timeline->past[place].ended_ns = at_ns;
    timeline->past[place].time_ns = time_ns;
    return own_ns;
}

uint64_t timeline_concurrent(struct timeline *timeline, const char *name, enum gctop_group group,
                             uint64_t at_ns, uint64_t time_ns)
{
    struct collector *collector = timeline->collector;
    uint64_t began_ns = at_ns - least(time_ns, at_ns);
    for (size_t back = 1; back <= least(timeline->past_count, PAUSES_REMEMBERED); back++) {
        size_t place = (timeline->past_count - back) % PAUSES_REMEMBERED;
        uint64_t ended_ns = timeline->past[place].ended_ns;
        if (ended_ns <= began_ns)
            break;
        time_ns -= least(time_ns, least(timeline->past[place].time_ns, ended_ns - began_ns));
    }
    collector_phase_ran(collector, collector_phase(collector, name, group, false), 1, time_ns);
    return time_ns;
}
