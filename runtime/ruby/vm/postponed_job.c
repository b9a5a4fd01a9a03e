#include "runtime/ruby/vm/postponed_job.h"

#include <limits.h>
#include <stdatomic.h>

#include "runtime/ruby/vm/api.h"

static void (*job)(void);
static unsigned handle = UINT_MAX;
static atomic_bool requested, running;

static void run(void *unused)
{
    (void)unused;
    requested = false;
    running = true;
    vm_try(job);
    running = false;
}

void postponed_job_init(void (*function)(void))
{
    job = function;
    if (rb_postponed_job_preregister)
        handle = rb_postponed_job_preregister(0, run, NULL);
}

void postponed_job_trigger(void)
{
    /* Under GC.stress a job that allocates would trigger itself for ever. */
    if (running)
        return;
    if (handle != UINT_MAX)
        rb_postponed_job_trigger(handle);
    else if (!rb_postponed_job_preregister)
        rb_postponed_job_register_one(0, run, NULL);
}

void postponed_job_forked(void)
{
    running = false;
    postponed_job_trigger();
}

void postponed_job_request(void)
{
    requested = true;
}

bool postponed_job_is_requested(void)
{
    return atomic_load_explicit(&requested, memory_order_relaxed);
}
