/*
 * Shares the log's time out among phases so that none is counted twice. The log nests: phases in a
 * pause, a full pause in a young one, and pauses in a concurrent phase that stands still for them.
 */
#ifndef JVM_TIMELINE_H
#define JVM_TIMELINE_H

#include "runtime/probe/counters/collector.h"

enum { MAX_PARTS = 16, MAX_NESTING = 2, PAUSES_REMEMBERED = 1024 };

struct timeline {
    struct collector *collector;
    struct open_pause {
        int64_t id;
        uint64_t nested_ns;
        struct {
            int phase;
            uint64_t time_ns;
        } parts[MAX_PARTS];
        size_t part_count;
    } pauses[MAX_NESTING];
    size_t depth;
    struct {
        uint64_t ended_ns, time_ns;
    } past[PAUSES_REMEMBERED];
    size_t past_count;
};

/* Shows the pause, under `reason`, until it ends. */
void timeline_pause_began(struct timeline *timeline, int64_t id, int reason, uint64_t at_ns);
bool timeline_is_pausing(const struct timeline *timeline, int64_t id);
/* A phase within the pause that is under way. */
void timeline_part(struct timeline *timeline, const char *name, enum gctop_group group,
                   uint64_t time_ns);
/* These return the time that is the pause's, or the phase's, own. */
uint64_t timeline_pause_ended(struct timeline *timeline, int64_t id, const char *name,
                              enum gctop_group group, uint64_t at_ns, uint64_t time_ns);
uint64_t timeline_concurrent(struct timeline *timeline, const char *name, enum gctop_group group,
                             uint64_t at_ns, uint64_t time_ns);
/* No pause is under way, whatever lines went missing. */
void timeline_resume(struct timeline *timeline);

#endif
