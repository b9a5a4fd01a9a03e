/* A Ruby extension with thread event hooks of its own, as a profiler has. */
#include <stdatomic.h>
#include <unistd.h>

#include "runtime/ruby/vm/api.h"

__attribute__((visibility("default"))) void Init_fork_hook(void);

static atomic_bool armed, inside, released;

/* Once armed, it keeps the next thread that wakes inside Ruby's dispatch of the hooks. */
static void linger(uint32_t event, const VALUE *thread, void *data)
{
    (void)event, (void)thread, (void)data;
    if (gettid() == getpid() || !atomic_exchange(&armed, false))
        return;
    inside = true;
    while (!released)
        usleep(1000);
}

/* 3.1 has no such hooks, so there the fork is an ordinary one. */
static void add_hook(void)
{
    if (rb_internal_thread_add_event_hook)
        rb_internal_thread_add_event_hook(linger, VM_READY, NULL);
}

/* Forks while another thread is inside a hook. Returns once the child has added a hook. */
static VALUE fork_inside_hook(int argc, const VALUE *argv, VALUE self)
{
    (void)argc, (void)argv, (void)self;
    armed = true;
    while (rb_internal_thread_add_event_hook && !inside)
        usleep(1000);
    pid_t child = fork();
    if (child == 0) {
        add_hook();
        _exit(0);
    }
    released = true;
    return vm_fixnum(child);
}

void Init_fork_hook(void)
{
    add_hook();
    rb_define_method(rb_cObject, "fork_inside_hook", fork_inside_hook, -1);
}
