/* The agent's life in a Ruby process: load, monitors coming and going, fork and exit. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/probe/api/probe.h"
#include "runtime/ruby/gc/collections.h"
#include "runtime/ruby/gc/pauses.h"
#include "runtime/ruby/gc/size_pools.h"
#include "runtime/ruby/locks/lock_timers.h"
#include "runtime/ruby/locks/queue_watch.h"
#include "runtime/ruby/memory/allocation_probe.h"
#include "runtime/ruby/memory/allocation_sites.h"
#include "runtime/ruby/reader/paths.h"
#include "runtime/ruby/sampling/stack_sampler.h"
#include "runtime/ruby/tables/gauges.h"
#include "runtime/ruby/tables/pool_table.h"
#include "runtime/ruby/tables/settings.h"
#include "runtime/ruby/tables/thread_table.h"
#include "runtime/ruby/threads/gvl_events.h"
#include "runtime/ruby/threads/gvl_sampler.h"
#include "runtime/ruby/threads/hook_lock.h"
#include "runtime/ruby/threads/thread_sampling.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"
#include "runtime/ruby/vm/postponed_job.h"
#include "runtime/ruby/vm/ractors.h"

enum { OLDEST_VERSION = 301, NEWEST_VERSION = 400 };

__attribute__((visibility("default"))) void Init_gctop(void);

static bool counts_collections, has_events;
static struct stack_store stacks;
static atomic_bool forked, polled, ended;
static void (*probe_demand)(void *context, struct demand demand);

static void remove_hooks_before_ractor(void)
{
    if (counts_collections) {
        pauses_follow(false);
        allocation_probe_follow_objects(false);
    }
}

static void follow_deep(void)
{
    if (counts_collections) {
        pauses_follow(gctop_deep());
        allocation_probe_follow_objects(gctop_deep());
    }
    if (own_vm())
        queue_watch_follow(gctop_deep());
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
    thread_table_clear();
    lock_table_clear();
    lock_timers_forked();
    if (counts_collections)
        pauses_reset();
    allocation_probe_restart();
    thread_sampling_init(probe_agent(), &stacks);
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
    own_memory_forked();
    allocation_sites_forked();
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
    allocation_probe_follow_demand(false);
    allocation_probe_follow_objects(false);
    gvl_events_close();
    gvl_sampler_close();
    return vm_nil;
}

static void on_demand(void *context, struct demand demand)
{
    probe_demand(context, demand);
    postponed_job_request();
    if (demand.deep)
        own_memory_find_symbols();
    allocation_probe_follow_demand(demand.deep);
    thread_sampling_run(demand.watched);
    gvl_sampler_trigger_job();
}

static void prepare(void *context, const struct request *request)
{
    (void)request;
    struct agent *agent = context;
    polled = true;
    postponed_job_request();
    if (counts_collections) {
        pauses_describe(agent);
        collections_describe(agent);
        size_pools_request();
    }
    thread_table_describe(agent);
    thread_sampling_describe(agent);
    allocation_probe_describe(agent);
}

static void init_collector(void)
{
    if (!gc_stat_init())
        return;
    gauges_init(probe_agent());
    collections_init();
    pauses_init(probe_agent());
    pool_table_init(probe_agent(), probe_collector(), vm_version());
    size_pools_init();
    settings_declare(&probe_agent()->metadata.settings, vm_version(), getenv);
    counts_collections = true;
}

static void init_locks(void)
{
    if (vm_version() == 301)
        gvl_sampler_init();
    else
        has_events = gvl_events_init();
}

static void offer_deep(void)
{
    if (vm_version() == 301)
        gctop_offer_deep("allocation sites; mark, sweep, pause and Mutex times",
                         "slower allocation and locking");
    else if (vm_version() == 302)
        gctop_offer_deep("allocation sites; mark, sweep and pause times", "slower allocation");
    else if (own_vm())
        gctop_offer_deep("allocation sites, and pools built on a Queue", "about 2% more CPU");
}

static void load(void)
{
    struct agent *agent = probe_agent();
    postponed_job_init(run_job);
    ractors_init(remove_hooks_before_ractor);
    own_memory_init();
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder))
        paths_set_root(folder);
    if (!vm_try(init_collector) || !counts_collections) {
        static const enum table_id tables[] = {TABLE_GC, TABLE_REASONS, TABLE_PHASES, TABLE_HEAPS};
        for (size_t i = 0; i < LENGTH(tables); i++)
            agent->about[tables[i]].note = "This Ruby does not run its default collector.";
    }
    if (!vm_try(init_locks) || (vm_version() > 301 && !has_events))
        agent->about[TABLE_LOCKS].note = "Ruby has no room for the agent; load it earlier.";
    thread_sampling_init(agent, &stacks);
    allocation_probe_init(agent, &stacks);
    offer_deep();
    probe_demand = agent->demand;
    agent->demand = on_demand;
    agent->prepare = prepare;
    agent->sample = thread_sampling_sample;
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
    thread_table_init(agent, (struct thread_table_options){.gvl_is_sampled = vm_version() == 301,
                                                           .annotate = stack_sampler_annotate});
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
