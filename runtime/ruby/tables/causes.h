/*
 * Why a collection ran. Ruby names one trigger and one cause of a major collection; the causes that
 * this one hides are worked out from the limits, by the same tests that Ruby applies.
 */
#ifndef RUBY_TABLES_CAUSES_H
#define RUBY_TABLES_CAUSES_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reader/gc_stat.h"

enum cause {
    CAUSE_EXPLICIT,
    CAUSE_STRESS,
    CAUSE_NOFREE,
    CAUSE_OLDGEN,
    CAUSE_SHADY,
    CAUSE_OLDMALLOC,
    CAUSE_NEWOBJ,
    CAUSE_MALLOC,
    CAUSE_COMPACT,
    CAUSE_NOMEMORY,
    CAUSE_UNKNOWN,
    CAUSE_STARTUP,
    CAUSE_COUNT
};

/* What one collection leaves for the next. Sets of causes have a bit for each. */
struct causes {
    unsigned due;
    uint64_t oldmalloc_limit;
    bool stressed;
};

/* The causes of a collection, from a reading taken once it has begun to mark. */
unsigned causes_of(struct causes *causes, const struct gc_stat *stat, bool major);
/* Takes note of a reading from just after its marking. */
void causes_marked(struct causes *causes, const struct gc_stat *stat);

/* Puts them in the agent's glossary. */
void causes_declare(struct agent *agent);
int cause_row(struct collector *collector, bool major, enum cause cause);
void causes_add(struct collector *collector, struct collection *collection, bool major,
                unsigned causes);
/* Counts collections of which only the number is known. `majors` of them were major. */
void causes_count_unseen(struct collector *collector, enum cause cause, uint64_t count,
                         uint64_t majors);

#endif
