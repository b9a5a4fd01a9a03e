/* For how long a probe has been on. One thread starts and stops it; any may read it. */
#ifndef PROBE_STOPWATCH_H
#define PROBE_STOPWATCH_H

#include <stdbool.h>

#include "runtime/probe/base/count.h"

/* One word, so that it cannot tear: the total while stopped, else the total less the clock. */
struct stopwatch {
    _Atomic int64_t ns;
};

static inline bool stopwatch_is_running(const struct stopwatch *watch)
{
    return watch->ns < 0;
}

static inline void stopwatch_run(struct stopwatch *watch, bool run)
{
    if (run != stopwatch_is_running(watch))
        watch->ns += run ? -(int64_t)clock_now_ns() : (int64_t)clock_now_ns();
}

static inline uint64_t stopwatch_read_ns(const struct stopwatch *watch)
{
    int64_t ns = watch->ns;
    return ns < 0 ? ns + clock_now_ns() : (uint64_t)ns;
}

#endif
