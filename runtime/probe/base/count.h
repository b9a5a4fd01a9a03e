/* The clock, and counters that threads share without a lock. */
#ifndef PROBE_COUNT_H
#define PROBE_COUNT_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef _Atomic uint64_t count_t;

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline uint64_t count_get(const count_t *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

static inline void count_set(count_t *count, uint64_t value)
{
    atomic_store_explicit(count, value, memory_order_relaxed);
}

static inline void count_add(count_t *count, uint64_t more)
{
    atomic_fetch_add_explicit(count, more, memory_order_relaxed);
}

/* For the only writer, such as a lock's holder: a plain addition, with no bus lock. */
static inline void count_add_alone(count_t *count, uint64_t more)
{
    count_set(count, count_get(count) + more);
}

static inline void count_raise(count_t *count, uint64_t value)
{
    uint64_t seen = count_get(count);
    while (seen < value && !atomic_compare_exchange_weak(count, &seen, value)) {
    }
}

/* Mixes a number into a hash, with the finaliser of SplitMix64. */
static inline uint64_t hash_combine(uint64_t hash, uint64_t more)
{
    hash = hash * UINT64_C(0xff51afd7ed558ccd) + (more + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 31;
}

/* FNV-1a. Never 0, so that 0 can mean an empty place. */
static inline uint64_t text_hash(const char *text)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(1099511628211);
    return (hash ^ hash >> 32) | UINT64_C(1) << 63;
}

#endif
