#include "runtime/jvm/memory/direct_samples.h"

#include "runtime/jvm/memory/live_objects.h"
#include "runtime/jvm/memory/sampling_rate.h"
#include "runtime/jvm/stacks/jvmti_stack.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/unsafe_hooks.h"
#include "runtime/probe/profiles/byte_sampling.h"

/* The least weight of a followed block doubles with each DOUBLING_COUNT of them. */
enum {
    SETS = 2048,
    WAYS = 8,
    DOUBLING_COUNT = 384,
    LEAST_WEIGHT = 4 << 10,
    COST_ONE_PART_IN = 400
};

/* The sampled blocks. Only the thread that has a block's address can touch its place. */
static count_t addresses[SETS][WAYS], followed;
static struct block {
    uint64_t weight;
    uint32_t site;
} blocks[SETS][WAYS];

static struct allocation_table *table;
static struct sampling_rate rate;
static atomic_bool sampling;

static size_t set_of(jlong address)
{
    return hash_combine(0, address) % SETS;
}

static void follow(jlong address, uint32_t site, uint64_t weight)
{
    size_t set = set_of(address);
    weight =
        live_objects_thin(weight, (uint64_t)LEAST_WEIGHT << count_get(&followed) / DOUBLING_COUNT);
    for (size_t way = 0; weight && way < WAYS; way++) {
        if (atomic_compare_exchange_strong(&addresses[set][way], &(uint64_t){0}, address)) {
            blocks[set][way] = (struct block){.weight = weight, .site = site};
            count_add(&followed, 1);
            allocation_table_add_live(table, site, (int64_t)weight);
            return;
        }
    }
}

static void vacate(size_t set, size_t way, uint64_t address)
{
    struct block block = blocks[set][way];
    if (address && atomic_compare_exchange_strong(&addresses[set][way], &address, 0)) {
        atomic_fetch_sub(&followed, 1);
        allocation_table_add_live(table, block.site, -(int64_t)block.weight);
    }
}

static void note_free(jlong address)
{
    size_t set = set_of(address);
    for (size_t way = 0; way < WAYS; way++)
        if (count_get(&addresses[set][way]) == (uint64_t)address)
            vacate(set, way, address);
}

static jlong note_allocation(JNIEnv *jni, jlong address, jlong size)
{
    static _Thread_local struct {
        int64_t left;
        uint64_t drawn_from, random;
    } gap;
    if (!address || !sampling)
        return address;
    uint64_t interval = count_get(&rate.interval_bytes);
    /* Where the last gap ended does not matter to the next, so a new one may be drawn any time. */
    if (gap.drawn_from != interval || gap.left < 0) {
        gap.random += clock_now_ns();
        gap.drawn_from = interval;
        gap.left = byte_sampling_gap(&gap.random, interval);
    }
    if ((gap.left -= size) >= 0)
        return address;
    uint64_t began_ns = clock_now_ns(), weight = byte_sampling_weight(size, interval);
    follow(address,
           allocation_table_add(table, "direct memory", jvmti_stack_to_site(jni), weight, 1),
           weight);
    sampling_rate_spend(&rate, began_ns);
    return address;
}

typedef void JNICALL free_function(JNIEnv *jni, jobject unsafe, jlong address);
typedef jlong JNICALL reallocate_function(JNIEnv *jni, jobject unsafe, jlong address, jlong size);
typedef jlong JNICALL allocate_function(JNIEnv *jni, jobject unsafe, jlong size);

static free_function on_free, on_free_again;
static reallocate_function on_reallocate, on_reallocate_again;
static allocate_function on_allocate, on_allocate_again;

enum { FREE, REALLOCATE, ALLOCATE, HOOK_COUNT };

static struct unsafe_hook hooks[HOOK_COUNT] = {
    [FREE] = {.name = "freeMemory0",
              .signature = "(J)V",
              .functions = {(void *)on_free, (void *)on_free_again}},
    [REALLOCATE] = {.name = "reallocateMemory0",
                    .signature = "(JJ)J",
                    .functions = {(void *)on_reallocate, (void *)on_reallocate_again}},
    [ALLOCATE] = {.name = "allocateMemory0",
                  .signature = "(J)J",
                  .functions = {(void *)on_allocate, (void *)on_allocate_again}},
};

static void JNICALL on_free(JNIEnv *jni, jobject unsafe, jlong address)
{
    note_free(address);
    ((free_function *)hooks[FREE].original)(jni, unsafe, address);
}

static jlong JNICALL on_reallocate(JNIEnv *jni, jobject unsafe, jlong address, jlong size)
{
    note_free(address);
    return note_allocation(
        jni, ((reallocate_function *)hooks[REALLOCATE].original)(jni, unsafe, address, size), size);
}

static jlong JNICALL on_allocate(JNIEnv *jni, jobject unsafe, jlong size)
{
    return note_allocation(jni, ((allocate_function *)hooks[ALLOCATE].original)(jni, unsafe, size),
                           size);
}

static void JNICALL on_free_again(JNIEnv *jni, jobject unsafe, jlong address)
{
    on_free(jni, unsafe, address);
}

static jlong JNICALL on_reallocate_again(JNIEnv *jni, jobject unsafe, jlong address, jlong size)
{
    return on_reallocate(jni, unsafe, address, size);
}

static jlong JNICALL on_allocate_again(JNIEnv *jni, jobject unsafe, jlong size)
{
    return on_allocate(jni, unsafe, size);
}

void direct_samples_init(struct allocation_table *the_table)
{
    table = the_table;
    if (hotspot_release() > 8)
        return;
    hooks[FREE].name = "freeMemory";
    hooks[REALLOCATE].name = "reallocateMemory";
    hooks[ALLOCATE].name = "allocateMemory";
}

bool direct_samples_switch(JNIEnv *jni, bool on)
{
    /* If any free could go unseen, its block would pass for a leak. */
    bool hooked = on && jvmti_env();
    for (size_t i = 0; i < HOOK_COUNT; i++)
        hooked &= unsafe_hook_switch(jni, &hooks[i], hooked) == HOOK_ON;
    if (hooked && !sampling)
        sampling_rate_start(&rate, COST_ONE_PART_IN);
    else if (hooked)
        sampling_rate_adapt(&rate);
    sampling = hooked;
    for (size_t set = 0; !hooked && count_get(&followed) && set < SETS; set++)
        for (size_t way = 0; way < WAYS; way++)
            vacate(set, way, count_get(&addresses[set][way]));
    return hooked;
}
