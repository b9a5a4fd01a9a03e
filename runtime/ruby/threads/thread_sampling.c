#include "runtime/ruby/threads/thread_sampling.h"

#include <unistd.h>

#include "runtime/ruby/locks/lock_timers.h"
#include "runtime/ruby/locks/queue_watch.h"
#include "runtime/ruby/sampling/stack_sampler.h"
#include "runtime/ruby/tables/thread_table.h"
#include "runtime/ruby/threads/gvl_sampler.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"

static struct pace pace;
static bool running;
/* On 3.1 only the timers count a lock's collisions. */
static struct freshness lock_timers;

void thread_sampling_init(struct agent *agent, struct stack_store *stacks)
{
    pace = (struct pace){.budget = {.one_part_in = 125, .burst_ns = 10 * NS_PER_MS}};
    running = false;
    if (vm_version() == 301)
        FIGURES_FROM(&agent->figures, &lock_timers, TABLE_LOCKS, "collisions", "max_ns", "hist");
    if (!own_vm()) {
        agent->about[TABLE_WAITS].note = agent->about[TABLE_HOLDERS].note = own_vm_problem();
        return;
    }
    stack_sampler_init(agent, (struct stack_sampler_options){.vm = own_vm(),
                                                             .stacks = stacks,
                                                             .pid = getpid(),
                                                             .times_gvl = vm_version() == 301,
                                                             .times_locks = vm_version() == 301,
                                                             .is_pool = queue_watch_is_pool});
    agent->extend = stack_sampler_extend;
}

static bool can_sample(void)
{
    return own_vm() || gvl_sampler_works();
}

void thread_sampling_run(bool watched)
{
    if (running && !watched) {
        pace_stop(&pace);
        if (vm_version() == 301)
            thread_table_begin_gvl_sample();
        if (own_vm())
            stack_sampler_stop();
    }
    running = watched;
}

int thread_sampling_sample(void *context)
{
    (void)context;
    if (!running || !can_sample())
        return -1;
    own_memory_find_symbols();
    uint64_t own_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct tick tick = pace_begin(&pace, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - own_cpu_ns);
    enum activity activity = own_vm()                              ? stack_sampler_sample(tick)
                             : gvl_sampler_sample(tick.running_ns) ? GVL_IN_USE
                                                                   : NOTHING_RUNS;
    gvl_sampler_trigger_job();
    return pace_end(&pace, activity);
}

static const char *note_on_3_1(bool timed)
{
    if (!can_sample())
        return "The GVL cannot be read in this build of Ruby 3.1.";
    if (timed)
        return "The GVL is an estimate: on Ruby 3.1 it is sampled.";
    return own_vm() ? "Waits are estimates, sampled while watched. Deep probes time each Mutex."
                    : "The GVL is an estimate, sampled while watched. Mutex needs deep probes.";
}

static void describe_3_1(struct agent *agent)
{
    struct about *locks = &agent->about[TABLE_LOCKS], *threads = &agent->about[TABLE_THREADS];
    bool timed = lock_timers_are_on(), sampled = can_sample();
    if (timed)
        freshness_update(&lock_timers);
    else
        freshness_stop(&lock_timers);
    lock_table_show_gvl(sampled && pace.counted_ns);
    locks->title = sampled ? "Locks, GVL estimated" : NULL;
    locks->needs_deep = threads->needs_deep = !timed;
    locks->note = note_on_3_1(timed);
    threads->note = sampled ? "Wait and hold are estimates: on Ruby 3.1 the GVL is sampled." : NULL;
    thread_table_set_counted(agent, sampled ? pace.counted_ns : lock_timers_counted_ns());
}

void thread_sampling_describe(struct agent *agent)
{
    /* The first snapshot comes before the first call of the sampler. */
    if (!pace.last_ns)
        thread_sampling_sample(NULL);
    if (own_vm())
        stack_sampler_describe(agent, pace.counted_ns);
    if (vm_version() == 301)
        describe_3_1(agent);
    else
        agent->about[TABLE_LOCKS].counted[0] =
            (struct counted){.field = "ruby.hog_wait_ns", .ns = pace.counted_ns};
}
