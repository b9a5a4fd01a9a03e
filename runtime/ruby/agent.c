/* The agent's life in a Ruby process: load, monitors coming and going, fork and exit. */
#include "runtime/probe/api/probe.h"
#include "runtime/ruby/gc/collections.h"
#include "runtime/ruby/gc/gauges.h"
#include "runtime/ruby/gc/pauses.h"
#include "runtime/ruby/gc/settings.h"
#include "runtime/ruby/gc/size_pools.h"
#include "runtime/ruby/threads/gvl_events.h"
#include "runtime/ruby/threads/gvl_sampler.h"
#include "runtime/ruby/threads/hook_lock.h"
#include "runtime/ruby/threads/lock_timers.h"
#include "runtime/ruby/threads/thread_table.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/postponed_job.h"

enum { OLDEST_VERSION = 301, NEWEST_VERSION = 400 };

__attribute__((visibility("default"))) void Init_gctop(void);

static bool counts_collections, has_events, has_sampler;
static atomic_bool forked, polled, ended;
static void (*probe_demand)(void *context, struct demand demand);

static void follow_deep(void)
{
    if (counts_collections)
        pauses_follow(gctop_deep());
    if (vm_version() == 301)
        lock_timers_follow(gctop_deep());
}

static void start_counting(bool in_child)
{
    if (has_events)
        gvl_events_open();
    if (counts_collections) {
        size_pools_open(in_child);
        collections_open(in_child);
    }
}

static void serve(void)
{
    gctop_serve("ruby", ruby_version, NULL);
}

static void restart_in_child(void)
{
    threads_clear();
    lock_table_clear();
    lock_timers_forked();
    if (counts_collections)
        pauses_reset();
    /* This sets the probe's counters to zero, so here it comes first. */
    serve();
    start_counting(true);
}

/* Runs after each collection, and after each poll as soon as Ruby does anything. */
static void run_job(void)
{
    if (ended)
        return;
    if (atomic_exchange(&forked, false))
        restart_in_child();
    if (counts_collections) {
        if (atomic_exchange(&polled, false))
            collections_sample();
        else if (!collections_is_settled())
            collections_update();
        size_pools_keep_reading();
    }
    if (!vm_in_main_ractor())
        return;
    if (has_events)
        gvl_events_find_monitor();
    follow_deep();
}

/*
 * A child that only goes on to exec (system, spawn, popen) runs no Ruby, and so never serves. Any
 * other runs the postponed job when it first checks for interrupts, which it does before it can
 * block.
 */
static void after_fork_in_child(void)
{
    collections_forked();
    gvl_events_close();
    hook_lock_reset();
    gvl_sampler_forked();
    forked = true;
    if (!ended && ruby_native_thread_p())
        postponed_job_forked();
}

/*
 * As the finalizer of a rooted object, this comes after the program's at_exit blocks. It also runs
 * when Ruby dies of SIGTERM or an Interrupt, which atexit(3) does not.
 */
static VALUE finish(VALUE first, VALUE data, int argc, const VALUE *argv, VALUE block)
{
    (void)first, (void)data, (void)argc, (void)argv, (void)block;
    ended = true;
    if (counts_collections) {
        size_pools_close();
        collections_close();
    }
    gctop_stop();
    gvl_events_close();
    gvl_sampler_close();
    return vm_nil;
}

static void on_demand(void *context, struct demand demand)
{
    probe_demand(context, demand);
    postponed_job_request();
    if (has_sampler) {
        gvl_sampler_run(demand.watched);
        gvl_sampler_trigger_job();
    }
}

static void describe_sampled(struct agent *agent)
{
    struct about *locks = &agent->about[TABLE_LOCKS], *threads = &agent->about[TABLE_THREADS];
    uint64_t sampled_ns = gvl_sampler_counted_ns();
    lock_table_show_gvl(sampled_ns);
    locks->title = has_sampler ? "Locks, GVL estimated" : NULL;
    locks->needs_deep = threads->needs_deep = !lock_timers_are_on();
    locks->note = !has_sampler ? "The GVL cannot be read in this build of Ruby 3.1."
                  : lock_timers_are_on()
                      ? "The GVL is an estimate: on Ruby 3.1 it is sampled."
                      : "The GVL is an estimate, sampled while watched. Mutex needs deep probes.";
    threads->note =
        has_sampler ? "Wait and hold are estimates: on Ruby 3.1 the GVL is sampled." : NULL;
    locks->counted[0] = (struct counted){"", has_sampler ? sampled_ns : lock_timers_counted_ns()};
    threads->counted[0] = (struct counted){"wait_ns", sampled_ns};
    threads->counted[1] = (struct counted){"ruby.hold_ns", sampled_ns};
    threads->counted[2] = (struct counted){"ruby.gvl_wait_ns", sampled_ns};
}

static void prepare(void *context, const struct request *request)
{
    (void)request;
    struct agent *agent = context;
    polled = true;
    postponed_job_request();
    if (counts_collections) {
        pauses_describe(agent);
        size_pools_describe(agent);
    }
    threads_describe(agent);
    if (vm_version() == 301)
        describe_sampled(agent);
}

static void init_collector(void)
{
    if (!gc_stat_init())
        return;
    gauges_init();
    collections_init();
    size_pools_init(probe_agent());
    settings_declare(&probe_agent()->metadata.settings, vm_version());
    counts_collections = true;
}

static void init_locks(void)
{
    if (vm_version() == 301)
        has_sampler = gvl_sampler_init();
    else
        has_events = gvl_events_init();
}

static void load(void)
{
    struct agent *agent = probe_agent();
    postponed_job_init(run_job);
    lock_table_init(agent, threads_read_gvl);
    if (!vm_try(init_collector) || !counts_collections) {
        static const enum table_id tables[] = {TABLE_GC, TABLE_REASONS, TABLE_PHASES, TABLE_HEAPS};
        for (size_t i = 0; i < LENGTH(tables); i++)
            agent->about[tables[i]].note = "This Ruby does not run its default collector.";
    }
    if (!vm_try(init_locks) || (vm_version() > 301 && !has_events))
        agent->about[TABLE_LOCKS].note = "Ruby has no room for the agent; load it earlier.";
    if (vm_version() == 301)
        gctop_offer_deep("mark, sweep, pause and Mutex times", "slower allocation and locking");
    else if (vm_version() == 302)
        gctop_offer_deep("mark, sweep and pause times", "slower allocation");
    probe_demand = agent->demand;
    agent->demand = on_demand;
    agent->prepare = prepare;
    agent->context = agent;
    rb_define_finalizer(vm_keep(rb_obj_alloc(rb_cObject)), rb_proc_new(finish, vm_nil));
    pthread_atfork(NULL, NULL, after_fork_in_child);
    start_counting(false);
    serve();
    follow_deep();
}

void Init_gctop(void)
{
    static bool loaded;
    /* Ruby loads the file again if it is required by another path, such as a link. */
    if (loaded)
        return;
    loaded = true;
    struct agent *agent = probe_agent();
    threads_init(agent);
    if (vm_version() < OLDEST_VERSION || vm_version() > NEWEST_VERSION) {
        for (enum table_id table = 0; table < TABLE_COUNT; table++)
            agent->about[table].note = "This agent knows Ruby 3.1 to 4.0, and leaves others alone.";
        serve();
        return;
    }
    rb_ext_ractor_safe(true);
    vm_init();
    vm_try(load);
}
