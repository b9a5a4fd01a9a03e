/* For how long a probe has been on, in all. One thread switches it; any may read. */
#ifndef JVM_STOPWATCH_H
#define JVM_STOPWATCH_H

#include <stdbool.h>

#include "runtime/probe/count.h"

/* Twice the total while it is off. While it is on, twice the clock less the total, plus one. */
typedef count_t stopwatch_t;

static inline bool stopwatch_is_on(const stopwatch_t *watch)
{
    return atomic_load(watch) & 1;
}

static inline uint64_t stopwatch_ns(const stopwatch_t *watch)
{
    uint64_t state = atomic_load(watch);
    return state & 1 ? clock_now_ns() - state / 2 : state / 2;
}

static inline void stopwatch_switch(stopwatch_t *watch, bool on)
{
    if (on != stopwatch_is_on(watch))
        atomic_store(watch, 2 * (clock_now_ns() - atomic_load(watch) / 2) + on);
}

#endif
