#include "runtime/ruby/gc/pauses.h"

#include "runtime/probe/api/probe.h"
#include "runtime/probe/base/stopwatch.h"
#include "runtime/ruby/gc/collections.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/ractors.h"

enum { EVENTS = VM_GC_ENTER | VM_GC_START | VM_GC_END_MARK | VM_GC_EXIT };

static struct stopwatch hooked;
static struct freshness timed;

/* Only touched inside a collection, where Ruby holds its VM lock. */
static struct timing {
    struct pause pause;
    enum gc_state phase;
    uint64_t began_ns, phase_began_ns;
} timing;

static void end_phase(enum gc_state next)
{
    uint64_t now_ns = clock_now_ns(), spent_ns = now_ns - timing.phase_began_ns;
    if (timing.phase == GC_MARKING)
        timing.pause.marking_ns += spent_ns;
    else if (timing.phase == GC_SWEEPING)
        timing.pause.sweeping_ns += spent_ns;
    timing.phase = next;
    timing.phase_began_ns = now_ns;
}

/* Incremental marking and lazy sweeping make many pauses of one collection. */
static void on_event(uint32_t event, VALUE data, VALUE self, ID method, VALUE owner)
{
    (void)data, (void)self, (void)method, (void)owner;
    if (event == VM_GC_ENTER) {
        uint64_t now_ns = clock_now_ns();
        timing =
            (struct timing){.phase = gc_stat_state(), .began_ns = now_ns, .phase_began_ns = now_ns};
    } else if (!timing.began_ns) {
        return;
    } else if (event == VM_GC_START) {
        timing.phase = GC_MARKING;
        collections_starting(timing.began_ns);
    } else if (event == VM_GC_END_MARK) {
        end_phase(GC_SWEEPING);
        timing.pause.marked = true;
    } else {
        /* Ruby also enters its collector with nothing to do. */
        if (timing.phase != GC_IDLE) {
            end_phase(GC_IDLE);
            collections_paused(&timing.pause);
        }
        timing.began_ns = 0;
    }
}

static void hook(bool on)
{
    if (on == stopwatch_is_running(&hooked))
        return;
    if (on)
        rb_add_event_hook(on_event, EVENTS, vm_nil);
    else
        rb_remove_event_hook(on_event);
    collections_hooked(on);
    stopwatch_run(&hooked, on);
    if (on)
        freshness_update(&timed);
    else
        freshness_stop(&timed);
}

void pauses_init(struct agent *agent)
{
    FIGURES_FROM(&agent->figures, &timed, TABLE_GC, "pause_ns", "max_ns", "pause_hist");
    FIGURES_FROM(&agent->figures, &timed, TABLE_REASONS, "time_ns", "max_ns");
    FIGURES_FROM(&agent->figures, &timed, TABLE_PHASES, "");
}

void pauses_follow(bool deep)
{
    hook(vm_version() >= 303 || (deep && ractors_absent()));
    /* Up to 3.4, freeing a Ractor silences every hook, even in mid-pause, until one is added. */
    collector_pausing(probe_collector(), -1, 0);
    if (collections_just_missed() && stopwatch_is_running(&hooked)) {
        rb_remove_event_hook(on_event);
        rb_add_event_hook(on_event, EVENTS, vm_nil);
        /* Under GC.stress, adding a hook is itself a collection that it misses. */
        collections_just_missed();
    }
}

void pauses_reset(void)
{
    hook(false);
    hooked.ns = 0;
}

static void describe_deep(struct about *about)
{
    uint64_t hooked_ns = stopwatch_read_ns(&hooked);
    bool on = stopwatch_is_running(&hooked), helps = !on && !ractors_started();
    about[TABLE_GC] = (struct about){
        .note = on ? NULL : "Time is GC.total_time: the process's CPU time while it collects.",
        .needs_deep = helps,
        .counted = {{.field = "pause_ns", .ns = hooked_ns}},
    };
    about[TABLE_REASONS] =
        (struct about){.needs_deep = helps, .counted = {{.field = "time_ns", .ns = hooked_ns}}};
    about[TABLE_PHASES] = (struct about){
        .note = on             ? NULL
                : !helps       ? "Not timed: before Ruby 3.3, GC hooks are unsafe once Ractors run."
                : gctop_deep() ? "Timing starts when Ruby next runs."
                               : "Deep only, before Ruby 3.3.",
        .needs_deep = helps,
        .counted = {{.field = "", .ns = hooked_ns}},
    };
}

/* Ruby calls no hook for a collection that starts inside another hook. */
static void describe_missed(struct agent *agent)
{
    struct about *about = agent->about;
    bool missed = collections_ever_missed(),
         ractors = collections_seen_in_ractor() || ractors_started();
    about[TABLE_GC].note =
        !missed   ? NULL
        : ractors ? "With Ractors, time is CPU time and some pauses go unseen."
                  : "Some pauses go unseen, as under an allocation tracer; time is CPU time.";
    about[TABLE_REASONS].note = !missed ? NULL
                                : ractors
                                    ? "Counts are exact; times are the main Ractor's."
                                    : "Counts are exact; times are of the pauses that were seen.";
    about[TABLE_PHASES].note = !missed ? NULL
                               : ractors
                                   ? "With Ractors, these are GC.stat's CPU times."
                                   : "Some pauses go unseen, so these are GC.stat's CPU times.";
    figures_cover(&agent->figures, TABLE_GC, "pause_ns",
                  missed ? "the pauses that the hooks saw" : NULL);
}

void pauses_describe(struct agent *agent)
{
    if (vm_version() < 303)
        describe_deep(agent->about);
    else
        describe_missed(agent);
}
