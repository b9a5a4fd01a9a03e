#include "runtime/ruby/locks/lock_timers.h"

#include <unistd.h>

#include "runtime/probe/base/stopwatch.h"
#include "runtime/ruby/locks/call_site.h"
#include "runtime/ruby/tables/thread_table.h"
#include "runtime/ruby/vm/api.h"

/* One call that found its lock taken. It lies on the stack of the waiting fiber. */
struct attempt {
    struct lock_wait wait;
    struct thread *thread;
    pid_t tid;
    VALUE self, original;
};

static vm_method mutex_lock, mutex_synchronize, monitor_enter, monitor_synchronize;

static struct wrapped {
    const char *class_name, *module_name;
    struct vm_wrapper methods[5];
    VALUE module;
    VALUE synchronize; /* the UnboundMethod that was there before */
    bool defined;
} wrapped[] = {
    [CLASS_MUTEX] = {.class_name = "Mutex",
                     .module_name = "MutexTimer",
                     .methods = {{.name = "lock", .method = mutex_lock},
                                 {.name = "synchronize", .method = mutex_synchronize}}},
    [CLASS_MONITOR] = {.class_name = "Monitor",
                       .module_name = "MonitorTimer",
                       .methods = {{.name = "enter", .method = monitor_enter},
                                   {.name = "mon_enter", .method = monitor_enter},
                                   {.name = "synchronize", .method = monitor_synchronize},
                                   {.name = "mon_synchronize", .method = monitor_synchronize}}},
};

static struct stopwatch on;
static ID bind_call, mon_locked, mon_owned;

static bool is_taken(enum lock_class lock_class, VALUE lock)
{
    if (lock_class == CLASS_MUTEX)
        return rb_mutex_locked_p(lock) != VM_FALSE;
    return rb_funcallv(lock, mon_locked, 0, NULL) != VM_FALSE &&
           rb_funcallv(lock, mon_owned, 0, NULL) == VM_FALSE;
}

static void begin_wait(struct attempt *attempt, enum lock_class lock_class)
{
    lock_wait_begin(&attempt->wait, lock_class, call_site_find());
    attempt->tid = gettid();
    struct thread *thread = thread_table_of_tid(attempt->tid);
    /* Of a thread's waiting fibers, its row shows the first. */
    if (!thread || thread->wait.lock)
        return;
    attempt->thread = thread;
    count_set(&thread->wait.site, count_get(&attempt->wait.site));
    thread->wait.lock = attempt->wait.lock;
    span_begin(&thread->lock_wait, attempt->wait.began_ns);
}

static VALUE end_wait(VALUE data)
{
    struct attempt *attempt = vm_pointer(data);
    lock_wait_end(&attempt->wait);
    if (attempt->thread && attempt->thread->tid == attempt->tid) {
        attempt->thread->wait.lock = NULL;
        span_end(&attempt->thread->lock_wait, clock_now_ns());
    }
    attempt->thread = NULL;
    return vm_nil;
}

static VALUE call_super(VALUE unused)
{
    (void)unused;
    return rb_call_super_kw(0, NULL, false);
}

static VALUE on_acquired(VALUE first, VALUE attempt, int argc, const VALUE *argv, VALUE block)
{
    (void)first, (void)block;
    end_wait(attempt);
    return rb_yield_values2(argc, argv);
}

/* `super` cannot be given another block from C, and only the block tells when the wait is over. */
static VALUE call_with_our_block(VALUE data)
{
    struct attempt *attempt = vm_pointer(data);
    return rb_block_call(attempt->original, bind_call, 1, &attempt->self, on_acquired, data);
}

static VALUE wrap(enum lock_class lock_class, bool yields, int argc, const VALUE *argv, VALUE self)
{
    if (argc || (yields && !rb_block_given_p()) || !is_taken(lock_class, self))
        return rb_call_super_kw(argc, argv, rb_keyword_given_p());
    struct attempt attempt = {.self = self, .original = wrapped[lock_class].synchronize};
    begin_wait(&attempt, lock_class);
    return rb_ensure(yields ? call_with_our_block : call_super, (VALUE)&attempt, end_wait,
                     (VALUE)&attempt);
}

static VALUE mutex_lock(int argc, const VALUE *argv, VALUE self)
{
    return wrap(CLASS_MUTEX, false, argc, argv, self);
}

static VALUE mutex_synchronize(int argc, const VALUE *argv, VALUE self)
{
    return wrap(CLASS_MUTEX, true, argc, argv, self);
}

static VALUE monitor_enter(int argc, const VALUE *argv, VALUE self)
{
    return wrap(CLASS_MONITOR, false, argc, argv, self);
}

static VALUE monitor_synchronize(int argc, const VALUE *argv, VALUE self)
{
    return wrap(CLASS_MONITOR, true, argc, argv, self);
}

static bool prepend(struct wrapped *target)
{
    VALUE class = vm_class(target->class_name), name = vm_symbol("synchronize");
    if (!class)
        return false;
    bind_call = rb_intern("bind_call");
    mon_locked = rb_intern("mon_locked?");
    mon_owned = rb_intern("mon_owned?");
    target->synchronize = vm_keep(rb_funcallv(class, rb_intern("instance_method"), 1, &name));
    target->module = vm_prepend(class, target->module_name);
    return true;
}

void lock_timers_follow(bool deep)
{
    for (struct wrapped *target = wrapped; target < wrapped + LENGTH(wrapped); target++) {
        if (deep == target->defined || (!target->module && !prepend(target)))
            continue;
        target->defined = deep;
        vm_define_wrappers(target->module, target->methods, deep);
    }
    stopwatch_run(&on, deep);
}

void lock_timers_forked(void)
{
    on.ns = 0;
}

bool lock_timers_are_on(void)
{
    return stopwatch_is_running(&on);
}

uint64_t lock_timers_counted_ns(void)
{
    return stopwatch_read_ns(&on);
}
