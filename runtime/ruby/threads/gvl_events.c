/*
 * A thread is READY when it wants the GVL, RESUMED when it has it, and SUSPENDED when it lets go.
 * The versions differ: 3.2 repeats SUSPENDED, and leaves it out at the end of a time slice;
 * from 3.3 READY comes on the thread that does the waking, and RESUMED is left out if a sleep is
 * cut short.
 */
#include "runtime/ruby/threads/gvl_events.h"
#include "runtime/ruby/locks/call_site.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/ruby/tables/thread_table.h"
#include "runtime/ruby/threads/hook_lock.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/postponed_job.h"

static atomic_bool timing;
static pthread_key_t native_key;
static int ruby_key;
/* Stands in for the record of a thread that found no room. */
static char no_room;

static _Atomic int contenders; /* threads that have the GVL or want it */
static count_t released_ns;

static VALUE mutex_class;
static _Atomic VALUE monitor_class;
static ID lock_methods[5];

static void *stored(const VALUE *thread)
{
    return thread ? rb_internal_thread_specific_get(*thread, ruby_key)
                  : pthread_getspecific(native_key);
}

static void store(const VALUE *thread, void *record)
{
    if (thread)
        rb_internal_thread_specific_set(*thread, ruby_key, record);
    else
        pthread_setspecific(native_key, record);
}

/* Whether the calling thread is about to sleep inside Mutex#lock or one of its kin. */
static bool is_locking(enum lock_class *lock_class)
{
    ID method;
    VALUE owner, frame;
    /* An ending thread has no stack left, and on 3.2 rb_profile_frames does not check for that. */
    bool has_stack = vm_version() < 303 ? rb_sourceline() : rb_profile_frames(0, 1, &frame, NULL);
    if (!has_stack || !rb_frame_method_id_and_class(&method, &owner) ||
        (owner != mutex_class && owner != monitor_class))
        return false;
    *lock_class = owner == mutex_class ? CLASS_MUTEX : CLASS_MONITOR;
    for (size_t i = 0; i < LENGTH(lock_methods); i++)
        if (method == lock_methods[i])
            return true;
    return false;
}

static bool is_caller(const struct thread *thread, VALUE subject)
{
    /* M:N threads share their kernel thread, so that alone does not tell. */
    return pthread_equal(thread->native, pthread_self()) && ruby_native_thread_p() &&
           rb_thread_current() == subject;
}

static void set_state(struct thread *thread, enum gvl_state state)
{
    atomic_store_explicit(&thread->state, state, memory_order_relaxed);
}

static void end_lock_wait(struct thread *thread, uint64_t now_ns)
{
    lock_wait_end(&thread->wait);
    span_end(&thread->lock_wait, now_ns);
}

static void end_gvl_wait(struct thread *thread, uint64_t now_ns)
{
    if (thread->state == GVL_WAITING) {
        lockstat_wait_end(&gvl_lock.counts, &gvl_lock.history, 0, thread->ready_ns);
        span_end(&thread->gvl_wait, now_ns);
    } else if (thread->state == GVL_TAKING && count_get(&released_ns) > thread->ready_ns) {
        /* It looked free, but a thread that had resumed unannounced was holding it. */
        lockstat_waited(&gvl_lock.counts, &gvl_lock.history, 0, now_ns - thread->ready_ns);
        count_add_alone(&thread->gvl_wait.total_ns, now_ns - thread->ready_ns);
    } else if (thread->state == GVL_TAKING) {
        count_add(&gvl_lock.counts.taken, 1);
    }
}

static void release(struct thread *thread, uint64_t now_ns)
{
    if (thread->state == GVL_AWAY)
        return;
    end_gvl_wait(thread, now_ns);
    span_end(&thread->hold, now_ns);
    set_state(thread, GVL_AWAY);
    contenders--;
}

static void on_suspended(struct thread *thread, uint64_t now_ns)
{
    enum lock_class lock_class;
    release(thread, now_ns);
    count_set(&released_ns, now_ns);
    if (!is_locking(&lock_class)) {
        end_lock_wait(thread, now_ns);
    } else if (!thread->wait.lock) {
        int saved_errno = errno;
        lock_wait_begin(&thread->wait, lock_class, call_site_find());
        span_begin(&thread->lock_wait, now_ns);
        errno = saved_errno;
    }
}

static void on_ready(struct thread *thread, uint64_t now_ns, const VALUE *subject)
{
    if (thread->state == GVL_WAITING)
        return;
    release(thread, now_ns);
    /* A thread that wakes itself has only reached the end of its time slice inside the method. */
    if (subject && thread->wait.lock && is_caller(thread, *subject))
        lock_wait_cancel(&thread->wait);
    end_lock_wait(thread, now_ns);
    thread->ready_ns = now_ns;
    bool taken = contenders++ > 0;
    if (taken) {
        lockstat_wait_began(&gvl_lock.counts, now_ns);
        span_begin(&thread->gvl_wait, now_ns);
    }
    set_state(thread, taken ? GVL_WAITING : GVL_TAKING);
}

/*
 * On 3.2 a thread whose time slice is over says nothing until it next gets a core. Both its events
 * and ours come under the scheduler's lock, so while there is one Ractor we can say it for it.
 */
static void preempt_holder(struct thread *next, uint64_t now_ns)
{
    static struct thread *holder;
    if (holder && holder->state == GVL_HELD)
        on_ready(holder, now_ns, NULL);
    holder = next;
}

static void on_resumed(struct thread *thread, uint64_t now_ns)
{
    if (thread->state == GVL_HELD)
        return;
    if (thread->state == GVL_AWAY)
        contenders++;
    if (vm_version() == 302 && ruby_single_main_ractor)
        preempt_holder(thread, now_ns);
    end_lock_wait(thread, now_ns);
    end_gvl_wait(thread, now_ns);
    span_begin(&thread->hold, now_ns);
    set_state(thread, GVL_HELD);
    if (!pthread_equal(thread->native, pthread_self())) {
        thread->migrates = thread->tid;
        thread->native = pthread_self();
        thread->tid = gettid();
    }
}

static void on_exited(struct thread *thread, uint64_t now_ns)
{
    release(thread, now_ns);
    end_lock_wait(thread, now_ns);
    thread_table_remove(thread);
}

static void on_event(uint32_t event, const VALUE *subject, void *unused)
{
    (void)unused;
    if (!atomic_load_explicit(&timing, memory_order_relaxed))
        return;
    void *thread = stored(subject);
    if (!thread && event != VM_EXITED) {
        thread = thread_table_add();
        store(subject, thread ? thread : &no_room);
    }
    if (event == VM_EXITED)
        store(subject, subject ? &no_room : NULL); /* 3.2 reuses the kernel's thread */
    if (!thread || thread == &no_room)
        return;
    uint64_t now_ns = clock_now_ns();
    if (event == VM_SUSPENDED)
        on_suspended(thread, now_ns);
    else if (event == VM_READY)
        on_ready(thread, now_ns, subject);
    else if (event == VM_RESUMED)
        on_resumed(thread, now_ns);
    else
        on_exited(thread, now_ns);
    /* On 3.2 the queue of postponed jobs is safe only while one thread runs at a time. */
    if (event == VM_RESUMED && postponed_job_is_requested() && (subject || ruby_single_main_ractor))
        postponed_job_trigger();
}

void gvl_events_find_monitor(void)
{
    if (!monitor_class)
        monitor_class = vm_class("Monitor");
}

bool gvl_events_init(void)
{
    static const char *const names[] = {"synchronize", "lock", "enter", "mon_synchronize",
                                        "mon_enter"};
    for (size_t i = 0; i < LENGTH(names); i++)
        lock_methods[i] = rb_intern(names[i]);
    mutex_class = vm_class("Mutex");
    gvl_events_find_monitor();
    if (rb_internal_thread_specific_key_create)
        ruby_key = rb_internal_thread_specific_key_create();
    else if (pthread_key_create(&native_key, NULL) != 0)
        return false;
    hook_lock_find();
    rb_internal_thread_add_event_hook(on_event, VM_READY | VM_RESUMED | VM_SUSPENDED | VM_EXITED,
                                      NULL);
    lock_table_show_gvl(true);
    return true;
}

void gvl_events_open(void)
{
    VALUE self = rb_thread_current();
    const VALUE *subject = rb_internal_thread_specific_get ? &self : NULL;
    store(subject, NULL);
    contenders = 0;
    timing = true;
    on_event(VM_RESUMED, subject, NULL);
}

void gvl_events_close(void)
{
    timing = false;
}
