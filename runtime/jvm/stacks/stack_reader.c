#include "runtime/jvm/stacks/stack_reader.h"

#include "runtime/jvm/gc/gc_source.h"
#include "runtime/jvm/stacks/jvmti_stack.h"
#include "runtime/jvm/stacks/stack_trace.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/probe/base/cost_budget.h"

/* A debt of this length can only come from a slow stop, which keeps every purpose away. */
#define LONG_DEBT_NS (10 * NS_PER_S)

/* The time for which the application stands still. */
static struct cost_budget stops[STACK_PURPOSES] = {
    [FOR_THREADS] = {.one_part_in = 2000, .burst_ns = 5 * NS_PER_MS},
    [FOR_HOLDERS] = {.one_part_in = 2000, .burst_ns = 5 * NS_PER_MS},
};
/* The worker's CPU time, where only one thread stops. */
static struct cost_budget handshakes[STACK_PURPOSES] = {
    [FOR_THREADS] = {.one_part_in = 200, .burst_ns = 100 * NS_PER_MS},
    [FOR_HOLDERS] = {.one_part_in = 200, .burst_ns = 50 * NS_PER_MS},
};

bool stack_reader_stops_all(void)
{
    return hotspot_release() < 16;
}

uint64_t stack_reader_wait_ns(enum stack_purpose purpose)
{
    uint64_t now_ns = clock_now_ns();
    if (!stack_reader_stops_all())
        return cost_budget_wait_ns(&handshakes[purpose], now_ns);
    uint64_t own_ns = cost_budget_wait_ns(&stops[purpose], now_ns);
    uint64_t other_ns = cost_budget_wait_ns(&stops[STACK_PURPOSES - 1 - purpose], now_ns);
    return other_ns > own_ns + LONG_DEBT_NS ? other_ns - LONG_DEBT_NS : own_ns;
}

/* Returns for how long the application was stopped. */
static uint64_t read_at_safepoint(JNIEnv *jni, struct stack_request *requests, size_t count)
{
    jvmtiEnv *jvmti = jvmti_env();
    jthread threads[MAX_STACKS_AT_ONCE];
    jvmtiStackInfo *infos;
    if (!jvmti)
        return 0;
    for (size_t i = 0; i < count; i++)
        threads[i] = requests[i].thread;
    gc_source_begin_own_stop();
    jvmtiError error =
        (*jvmti)->GetThreadListStackTraces(jvmti, (jint)count, threads, MAX_STACK_DEPTH, &infos);
    uint64_t stopped_ns = gc_source_end_own_stop();
    if (error)
        return stopped_ns;
    for (size_t i = 0; i < count; i++)
        requests[i].stack = jvmti_stack_intern(jni, infos[i].frame_buffer, infos[i].frame_count,
                                               requests[i].entering_monitor);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)infos);
    return stopped_ns;
}

static uint32_t read_by_handshake(JNIEnv *jni, const struct stack_request *request)
{
    if (!request->thread)
        return NO_STACK;
    if (request->is_virtual || (hotspot_has_virtual_threads() && !jvmti_env_is_taken()))
        return stack_trace_read(jni, request->thread);
    jvmtiEnv *jvmti = jvmti_env();
    jvmtiFrameInfo frames[MAX_STACK_DEPTH];
    jint depth;
    if (!jvmti ||
        (*jvmti)->GetStackTrace(jvmti, request->thread, 0, MAX_STACK_DEPTH, frames, &depth))
        return NO_STACK;
    return jvmti_stack_intern(jni, frames, depth, request->entering_monitor);
}

bool stack_reader_read(JNIEnv *jni, enum stack_purpose purpose, struct stack_request *requests,
                       size_t count)
{
    if (!count || stack_reader_wait_ns(purpose))
        return false;
    if (stack_reader_stops_all()) {
        cost_budget_spend(&stops[purpose], read_at_safepoint(jni, requests, count));
        return true;
    }
    uint64_t began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < count; i++)
        requests[i].stack = read_by_handshake(jni, &requests[i]);
    cost_budget_spend(&handshakes[purpose], clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
    return true;
}
