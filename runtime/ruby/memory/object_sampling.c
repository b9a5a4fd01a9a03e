#include "runtime/ruby/memory/object_sampling.h"

#include <errno.h>

#include "runtime/probe/profiles/byte_sampling.h"
#include "runtime/ruby/gc/stat.h"
#include "runtime/ruby/memory/allocation_sites.h"
#include "runtime/ruby/memory/survivors.h"
#include "runtime/ruby/reader/objects.h"
#include "runtime/ruby/vm/own_memory.h"
#include "runtime/ruby/vm/postponed_job.h"

enum { GAP_TO_WINDOW = 24, LEAST_WINDOW = 8192 };
/* Time alone pays for an object every so often, which costs about 0.3% of a core. */
enum { NS_A_FREE_OBJECT = 12000, MOST_FREE_OBJECTS = 8 * LEAST_WINDOW };
/* A window is long enough for switching the hook to cost no more than this for each object. */
enum { SWITCH_NS_AN_OBJECT = 4 };
enum { LEAST_INTERVAL = 16, MOST_INTERVAL = 1 << 16 };

static _Atomic uint64_t mean_interval = LEAST_INTERVAL;
static struct sampling_interval interval = {
    .value = &mean_interval, .least = LEAST_INTERVAL, .most = MOST_INTERVAL};

static struct window {
    bool running, hooked;
    int64_t left;  /* objects until it closes */
    double weight; /* how many objects each of them stands for */
    int64_t until_sample;
    uint64_t drawn_interval, random;
    uint64_t closed_at_objects, paid_until_ns, switch_ns;
} window;

static uint64_t free_objects(uint64_t now_ns)
{
    uint64_t objects = (now_ns - window.paid_until_ns) / NS_A_FREE_OBJECT;
    return objects < MOST_FREE_OBJECTS ? objects : MOST_FREE_OBJECTS;
}

static void draw_next_sample(void)
{
    window.drawn_interval = mean_interval;
    window.until_sample = byte_sampling_gap(&window.random, window.drawn_interval);
}

/* Ruby's internal objects keep something else where the class would be. */
static const char *type_of(VALUE object, char name[static MAX_NAME_BYTES])
{
    const char *copy = vm_pointer(object);
    if (type_of_flags(word_at(copy, 0)) == TYPE_INTERNAL || !word_at(copy, OBJECT_CLASS))
        return "(internal)";
    return ruby_class_name(own_vm(), word_at(copy, OBJECT_CLASS), name) ? name : "(anonymous)";
}

static void take_sample(void)
{
    char name[MAX_NAME_BYTES];
    int saved_errno = errno;
    uint64_t began_ns = clock_now_ns();
    VALUE object = rb_tracearg_object(rb_tracearg_from_tracepoint(vm_nil));
    uint64_t bytes =
        (uint64_t)((double)(survivors_slot_bytes(object) * window.drawn_interval) * window.weight);
    survivors_add(object, allocation_sites_add(&interval, type_of(object, name), bytes, began_ns),
                  bytes);
    draw_next_sample();
    errno = saved_errno;
}

static void extend_or_close(void)
{
    uint64_t now_ns = clock_now_ns(), more = free_objects(now_ns);
    window.weight = 1;
    if (more < LEAST_WINDOW) {
        postponed_job_trigger();
        return;
    }
    window.left = (int64_t)more;
    window.paid_until_ns = now_ns;
}

static void on_object(uint32_t event, VALUE data, VALUE self, ID method, VALUE owner)
{
    (void)event, (void)data, (void)self, (void)method, (void)owner;
    if (--window.until_sample <= 0)
        take_sample();
    if (--window.left == 0)
        extend_or_close();
}

static void switch_hook(bool on)
{
    uint64_t began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (on)
        rb_add_event_hook(on_object, VM_NEW_OBJECT, vm_nil);
    else
        rb_remove_event_hook(on_object);
    window.hooked = on;
    window.switch_ns =
        (3 * window.switch_ns + clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns) / 4;
    window.closed_at_objects = gc_stat_allocated_objects();
}

static void open_if_due(void)
{
    uint64_t now_ns = clock_now_ns(), gap = gc_stat_allocated_objects() - window.closed_at_objects;
    uint64_t length = gap / GAP_TO_WINDOW + free_objects(now_ns);
    if (length < LEAST_WINDOW || length < 2 * window.switch_ns / SWITCH_NS_AN_OBJECT) {
        /* What one slow switch cost must not keep the hook off for good. */
        window.switch_ns -= window.switch_ns / 64;
        return;
    }
    window.left = (int64_t)length;
    window.weight = (double)(gap + length) / (double)length;
    window.paid_until_ns = now_ns;
    draw_next_sample();
    switch_hook(true);
}

void object_sampling_follow(bool on)
{
    if (on && !window.running)
        window = (struct window){.random = clock_now_ns(),
                                 .closed_at_objects = gc_stat_allocated_objects()};
    window.running = on;
    if (window.hooked && (!on || window.left <= 0))
        switch_hook(false);
    else if (on && !window.hooked)
        open_if_due();
    survivors_run(on);
}

void object_sampling_adapt(void)
{
    allocation_sites_adapt(&interval);
}
