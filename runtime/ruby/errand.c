#include "runtime/ruby/errand.h"

#include <limits.h>
#include <stdatomic.h>

#include "runtime/ruby/vm.h"

static void (*errand)(void);
static unsigned handle = UINT_MAX;
static atomic_bool wished, running;

static void run(void *unused)
{
    (void)unused;
    wished = false;
    running = true;
    vm_try(errand);
    running = false;
}

void errand_init(void (*function)(void))
{
    errand = function;
    if (rb_postponed_job_preregister)
        handle = rb_postponed_job_preregister(0, run, NULL);
}

void errand_send(void)
{
    /* Under GC.stress an errand that allocates would send itself for ever. */
    if (running)
        return;
    if (handle != UINT_MAX)
        rb_postponed_job_trigger(handle);
    else if (!rb_postponed_job_preregister)
        rb_postponed_job_register_one(0, run, NULL);
}

void errand_forked(void)
{
    running = false;
    errand_send();
}

void errand_wish(void)
{
    wished = true;
}

bool errand_wished(void)
{
    return atomic_load_explicit(&wished, memory_order_relaxed);
}
