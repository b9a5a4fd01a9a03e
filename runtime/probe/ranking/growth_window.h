/*
 * The time over which growth is measured. A baseline is taken at each poll, and the last two are
 * kept. All monitors share them: a poll that closely follows another takes none and measures from
 * the older one, so that its window is never very short.
 */
#ifndef PROBE_GROWTH_WINDOW_H
#define PROBE_GROWTH_WINDOW_H

#include <stdbool.h>

#include "runtime/probe/base/count.h"

#define MIN_WINDOW_NS (80 * NS_PER_MS)

struct growth_window {
    uint64_t taken_ns[2];
    int newest;
    bool taking;        /* this poll replaces the older baseline, which becomes the newest */
    int base;           /* the baseline that this poll measures from */
    uint64_t length_ns; /* 0 if there is nothing to measure from */
};

static inline void growth_window_advance(struct growth_window *window, size_t slots)
{
    /* A table with no slots may just not be filled yet, and its first rows are then not new. */
    uint64_t now_ns = clock_now_ns();
    window->taking = slots && now_ns - window->taken_ns[window->newest] >= MIN_WINDOW_NS;
    if (window->taking) {
        window->newest = !window->newest;
        window->taken_ns[window->newest] = now_ns;
    }
    bool has_older = window->taking || window->taken_ns[!window->newest];
    window->base = has_older ? !window->newest : window->newest;
    window->length_ns =
        window->taken_ns[window->base] ? now_ns - window->taken_ns[window->base] : 0;
}

#endif
