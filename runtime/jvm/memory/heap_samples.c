#include "runtime/jvm/memory/heap_samples.h"

#include <string.h>

#include "runtime/jvm/memory/live_objects.h"
#include "runtime/jvm/memory/sampling_rate.h"
#include "runtime/jvm/stacks/jvmti_stack.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/probe/profiles/byte_sampling.h"

#define HUMONGOUS " (humongous)"

/* Generational ZGC cannot collect a weakly referenced object young, so few may be followed there.
 */
enum { COST_ONE_PART_IN = 150, LEAST_WEIGHT = 4 << 10, ZGC_FOLLOWS_ONE_IN = 16 };

static const jvmtiCapabilities capability = {.can_generate_sampled_object_alloc_events = 1};
static const struct gc_totals *totals;
static struct live_objects objects;
static struct sampling_rate rate;
static uint64_t humongous_bytes = UINT64_MAX;
static count_t marked_ns;
static bool sampling, minor_keeps_weak;
static pthread_t worker;

void heap_samples_init(struct allocation_table *table, const struct gc_totals *the_totals)
{
    const size_t *region_bytes = hotspot_flag("G1HeapRegionSize");
    const bool *generational = hotspot_flag("ZGenerational");
    objects.table = table;
    totals = the_totals;
    if (totals->family == G1 && region_bytes)
        humongous_bytes = *region_bytes / 2;
    minor_keeps_weak =
        totals->family == ZGC && (totals->release >= 24 || (generational && *generational));
}

static void apply_interval(jvmtiEnv *jvmti)
{
    uint64_t interval = count_get(&rate.interval_bytes);
    count_set(&objects.least_weight,
              minor_keeps_weak ? ZGC_FOLLOWS_ONE_IN * interval : LEAST_WEIGHT);
    (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)interval);
}

static void JNICALL on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size)
{
    /* The JVM drew the way to this sample at the thread's previous one, from the interval then. */
    static _Thread_local uint64_t drawn_from;
    char name[NAME_BYTES + sizeof HUMONGOUS];
    uint64_t began_ns = clock_now_ns(), interval = count_get(&rate.interval_bytes);
    uint64_t weight = byte_sampling_weight(size, drawn_from ? drawn_from : interval);
    (void)thread;
    drawn_from = interval;
    if (pthread_equal(pthread_self(), worker))
        return;
    jvmti_stack_class_name(type, name, NAME_BYTES);
    if ((uint64_t)size > humongous_bytes)
        memcpy(name + strlen(name), HUMONGOUS, sizeof HUMONGOUS);
    uint32_t site = allocation_table_add(objects.table, name, jvmti_stack_to_site(jni), weight, 1);
    live_objects_add(&objects, jni, object, site, weight);
    if (sampling_rate_spend(&rate, began_ns))
        apply_interval(jvmti);
}

static const char *start(void)
{
    jvmtiEnv *jvmti = hotspot_release() >= 11 ? jvmti_env() : NULL;
    if (!jvmti)
        return "Sampling the Java heap needs JDK 11 or later; only direct memory is shown.";
    if ((*jvmti)->AddCapabilities(jvmti, &capability))
        return "Another agent is sampling the Java heap, which the JVM allows only one to do; only "
               "direct memory is shown.";
    worker = pthread_self();
    sampling_rate_start(&rate, COST_ONE_PART_IN);
    apply_interval(jvmti);
    jvmti_env_callbacks()->SampledObjectAlloc = on_sample;
    jvmti_env_enable(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
    sampling = true;
    return NULL;
}

/* The next agent finds the JVM as it was. */
static void stop(void)
{
    enum { DEFAULT_INTERVAL_BYTES = 512 << 10 };
    jvmtiEnv *jvmti = jvmti_env();
    jvmti_env_enable(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
    (*jvmti)->SetHeapSamplingInterval(jvmti, DEFAULT_INTERVAL_BYTES);
    (*jvmti)->RelinquishCapabilities(jvmti, &capability);
    sampling = false;
}

const char *heap_samples_switch(JNIEnv *jni, bool on)
{
    if (on && !sampling)
        return start();
    if (!on) {
        if (sampling)
            stop();
        live_objects_clear(&objects, jni);
        return NULL;
    }
    uint64_t marked = count_get(&totals->marked_ns), swept = count_get(&totals->swept_up_to_ns);
    live_objects_check(&objects, jni, marked > swept ? marked : swept);
    /* Objects grow old in order of age, so those older than a dead one have been judged too. */
    live_objects_count(&objects, jni,
                       minor_keeps_weak && objects.newest_dead_ns < swept ? objects.newest_dead_ns
                                                                          : swept);
    count_set(&marked_ns, marked);
    sampling_rate_adapt(&rate);
    apply_interval(jvmti_env());
    return NULL;
}

uint64_t heap_samples_marked_ns(void)
{
    return count_get(&marked_ns);
}
