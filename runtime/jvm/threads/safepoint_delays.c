#include "runtime/jvm/threads/safepoint_delays.h"

#include "runtime/jvm/threads/thread_stacks.h"

/* Of the mean time to a safepoint, and of one thread's delay. */
#define SLOW_NS (10 * NS_PER_MS)
#define EVERY_NS (3 * NS_PER_S)
#define KEPT_NS (60 * NS_PER_S)

enum { SUSPECTS = 4, MOST_AVERAGED = 4 };

/* Since the last look, or at the first over the JVM's whole life. */
static bool safepoints_are_slow(const struct gc_totals *totals)
{
    static uint64_t seen_count, seen_ns;
    uint64_t count = gc_totals_figure(totals, SAFEPOINTS) - seen_count;
    uint64_t reaching_ns = gc_totals_figure(totals, REACHING_NS) - seen_ns;
    seen_count += count;
    seen_ns += reaching_ns;
    /* Many quick safepoints, as at a start, would hide the slow ones in a mean. */
    return count && reaching_ns >= SLOW_NS * (count < MOST_AVERAGED ? count : MOST_AVERAGED);
}

static size_t find_busiest(struct thread_list *list, struct thread *busiest[static SUSPECTS])
{
    size_t count = 0;
    EACH_THREAD(list, thread)
    {
        if (!thread->listed || thread->state != RUNNING || thread->cpu_gain_ns < SLOW_NS)
            continue;
        size_t least = 0;
        for (size_t i = 1; i < count; i++)
            least = busiest[i]->cpu_gain_ns < busiest[least]->cpu_gain_ns ? i : least;
        if (count < SUSPECTS)
            busiest[count++] = thread;
        else if (thread->cpu_gain_ns > busiest[least]->cpu_gain_ns)
            busiest[least] = thread;
    }
    return count;
}

/* CPU time, unlike the clock's, does not grow while a thread merely waits for a processor. */
static void stop_and_measure(struct thread_list *list, JNIEnv *jni, struct thread **threads,
                             size_t count)
{
    uint64_t before_ns[SUSPECTS];
    for (size_t i = 0; i < count; i++)
        before_ns[i] = thread_list_cpu_ns(jni, threads[i]);
    if (!thread_stacks_read(list, jni, threads, count))
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t after_ns = thread_list_cpu_ns(jni, threads[i]);
        if (after_ns >= before_ns[i] + SLOW_NS && after_ns - before_ns[i] > threads[i]->delay_ns) {
            threads[i]->delay_ns = after_ns - before_ns[i];
            threads[i]->delay_stack = threads[i]->stack;
        }
    }
}

void safepoint_delays_measure(struct thread_list *list, JNIEnv *jni, const struct gc_totals *totals)
{
    static uint64_t slow_at_ns;
    uint64_t now_ns = clock_now_ns();
    if (now_ns - slow_at_ns < EVERY_NS)
        return;
    if (now_ns - slow_at_ns > KEPT_NS)
        EACH_THREAD(list, thread)
    thread->delay_ns = thread->delay_stack = 0;
    struct thread *suspects[SUSPECTS];
    size_t count = find_busiest(list, suspects), at_once = stack_reader_stops_all() ? count : 1;
    if (!safepoints_are_slow(totals))
        return;
    for (size_t i = 0; i < count; i += at_once)
        stop_and_measure(list, jni, suspects + i, at_once);
    slow_at_ns = now_ns;
}
