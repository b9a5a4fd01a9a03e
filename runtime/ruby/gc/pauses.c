#include "runtime/ruby/gc/pauses.h"

#include "runtime/probe/api/probe.h"
#include "runtime/probe/base/stopwatch.h"
#include "runtime/ruby/gc/collections.h"
#include "runtime/ruby/vm/api.h"

enum { EVENTS = VM_GC_ENTER | VM_GC_START | VM_GC_END_MARK | VM_GC_EXIT };

static struct stopwatch hooked;
static atomic_bool ractor_started;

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
}

static VALUE ractor_new(int argc, const VALUE *argv, VALUE self)
{
    (void)self;
    if (!atomic_exchange(&ractor_started, true))
        hook(false);
    return rb_call_super_kw(argc, argv, rb_keyword_given_p());
}

/* 3.1 and 3.2 can crash if a GC hook is on while a Ractor starts (Ruby's bug 18464). */
static bool is_safe_from_ractors(void)
{
    static bool guarded;
    if (!ruby_single_main_ractor)
        ractor_started = true;
    if (!guarded && !ractor_started) {
        VALUE guard = vm_prepend(rb_singleton_class(rb_cRactor), "RactorGuard");
        rb_define_method(guard, "new", ractor_new, -1);
        guarded = true;
    }
    return !ractor_started && ruby_single_main_ractor;
}

void pauses_follow(bool deep)
{
    hook(vm_version() >= 303 || (deep && is_safe_from_ractors()));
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
    bool on = stopwatch_is_running(&hooked), helps = !on && !ractor_started;
    about[TABLE_GC] = (struct about){
        .note = on ? NULL : "Time is GC.total_time: the process's CPU time while it collects.",
        .needs_deep = helps,
        .counted = {{"pause_ns", hooked_ns}},
    };
    about[TABLE_REASONS] = (struct about){.needs_deep = helps, .counted = {{"time_ns", hooked_ns}}};
    about[TABLE_PHASES] = (struct about){
        .note = on             ? NULL
                : !helps       ? "Not timed: before Ruby 3.3, GC hooks are unsafe once Ractors run."
                : gctop_deep() ? "Timing starts when Ruby next runs."
                               : "Deep only, before Ruby 3.3.",
        .needs_deep = helps,
        .counted = {{"", hooked_ns}},
    };
}

void pauses_describe(struct agent *agent)
{
    struct about *about = agent->about;
    if (vm_version() < 303) {
        describe_deep(about);
        return;
    }
    bool missed = collections_ever_missed();
    about[TABLE_GC].note =
        missed ? "With Ractors, time is CPU time and some pauses go unseen." : NULL;
    about[TABLE_REASONS].note = missed ? "Counts are exact; times are the main Ractor's." : NULL;
    about[TABLE_PHASES].note = missed ? "With Ractors, these are GC.stat's CPU times." : NULL;
}
