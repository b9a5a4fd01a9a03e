/* What qualifies a table: "About a table" in gctop-protocol(7). What is zero is not sent. */
#ifndef PROBE_ABOUT_H
#define PROBE_ABOUT_H

#include <stdbool.h>
#include <stdint.h>

struct about {
    const char *note, *title;
    uint64_t dropped, age_ns;
    bool lower_bound, needs_deep;
    /* Set where old garbage can pass for live data until a complete marking has run. */
    bool needs_marking;
    uint64_t marked_ns; /* when the latest one finished, by clock_now_ns; 0 for none yet */
    struct counted {
        const char *field; /* "" for the whole table; NULL ends the list */
        uint64_t ns;
    } counted[8];
};

#endif
