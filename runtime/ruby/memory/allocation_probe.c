#include "runtime/ruby/memory/allocation_probe.h"

#include "runtime/ruby/memory/allocation_sites.h"
#include "runtime/ruby/memory/malloc_sampling.h"
#include "runtime/ruby/memory/object_sampling.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"
#include "runtime/ruby/vm/ractors.h"

static atomic_bool samples_malloc;

/* The hook on new objects can crash these releases (Ruby's bug 19482). */
static bool has_hook_bug(void)
{
    return strcmp(ruby_version, "3.2.0") == 0 || strcmp(ruby_version, "3.2.1") == 0 ||
           strcmp(ruby_version, "3.2.2") == 0;
}

void allocation_probe_follow_objects(bool deep)
{
    if (own_vm())
        object_sampling_follow(deep && !has_hook_bug() && ractors_absent());
}

void allocation_probe_follow_demand(bool deep)
{
    if (!own_vm())
        return;
    if (deep)
        allocation_table_start(&allocations, true);
    samples_malloc = malloc_sampling_run(deep);
    if (!deep)
        allocation_table_stop(&allocations);
}

static const char *note(void)
{
    if (has_hook_bug())
        return samples_malloc
                   ? "Only malloc is sampled: a hook on objects can crash Ruby 3.2.0 to 3.2.2."
                   : "A hook on objects can crash Ruby 3.2.0 to 3.2.2, and malloc needs gctop run.";
    if (ractors_started())
        return samples_malloc
                   ? "Only malloc is sampled: a hook on objects is unsafe with Ractors."
                   : "A hook on objects is unsafe with Ractors, and malloc needs gctop run.";
    return samples_malloc
               ? "Sampled. An object is live once it has survived a collection."
               : "Object slots only: for long strings and arrays, start it with gctop run.";
}

void allocation_probe_describe(struct agent *agent)
{
    if (!own_vm())
        return;
    malloc_sampling_adapt();
    object_sampling_adapt();
    agent->about[TABLE_ALLOCATIONS].note = agent->deep.on ? note() : NULL;
}

void allocation_probe_restart(void)
{
    allocation_probe_follow_objects(false);
    allocation_table_clear(&allocations);
    samples_malloc = false;
}

void allocation_probe_init(struct agent *agent, struct stack_store *stacks)
{
    allocation_sites_init(stacks);
    allocations.unavailable = own_vm_problem();
    agent->tables[TABLE_ALLOCATIONS] = &allocations.table;
    malloc_sampling_init();
}
