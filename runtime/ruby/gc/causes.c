#include "runtime/ruby/gc/causes.h"

const struct cause_text cause_texts[CAUSE_COUNT] = {
    [CAUSE_EXPLICIT] = {"explicit", "The program asked: GC.start, GC.compact or a C extension."},
    [CAUSE_STRESS] = {"stress", "GC.stress is on, so Ruby collects at every allocation."},
    [CAUSE_NOFREE] = {"nofree", "The last collection freed too few slots: the heap is too small "
                                "for the objects that stay alive."},
    [CAUSE_OLDGEN] = {"oldgen", "Long-lived objects passed their limit, by default twice as many "
                                "as after the last major collection."},
    [CAUSE_SHADY] = {"shady", "Too many long-lived objects have no write barrier. Most come from "
                              "C extensions."},
    [CAUSE_OLDMALLOC] = {"oldmalloc", "Memory outside the slots (large strings, arrays, hashes) "
                                      "grew past its limit since the last major collection."},
    [CAUSE_NEWOBJ] = {"newobj", "There was no free slot for a new object."},
    [CAUSE_MALLOC] = {"malloc", "Memory outside the slots (large strings, arrays, hashes) grew "
                                "past its limit since the last collection."},
    [CAUSE_COMPACT] = {"compact", "The collection also moved objects together: GC.compact, "
                                  "GC.auto_compact or Process.warmup."},
    [CAUSE_STARTUP] = {"startup", "It ran before the agent was loaded, so its cause and its time "
                                  "are not known."},
};

static enum cause trigger_of(const struct causes *causes, const struct gc_stat *stat)
{
    if (stat->gc_by == BY_METHOD || stat->gc_by == BY_CAPI)
        return CAUSE_EXPLICIT;
    /* Stress passes for an allocation that forced a major collection, unless one was due anyway. */
    if (stat->gc_by == BY_STRESS || stat->major_by == BY_FORCE ||
        (causes->stressed && stat->immediate_sweep))
        return CAUSE_STRESS;
    return stat->gc_by == BY_NEWOBJ ? CAUSE_NEWOBJ : CAUSE_MALLOC;
}

static unsigned major_causes(unsigned due, enum major_by named)
{
    if (named == BY_FORCE || named == BY_NOTHING)
        return 0;
    enum cause first = named == BY_NOFREE   ? CAUSE_NOFREE
                       : named == BY_OLDGEN ? CAUSE_OLDGEN
                       : named == BY_SHADY  ? CAUSE_SHADY
                                            : CAUSE_OLDMALLOC;
    /* One that ranks higher would have been named instead. */
    return 1u << first | (due >> first << first);
}

static bool is_over(struct level level)
{
    return level.value > level.limit;
}

unsigned causes_of(struct causes *causes, const struct gc_stat *stat, bool major)
{
    enum cause trigger = trigger_of(causes, stat);
    unsigned found = 1u << trigger | (major ? major_causes(causes->due, stat->major_by) : 0);
    /*
     * A minor collection tests oldmalloc as it starts, and if that is over it moves the limit at
     * once. So the limit has moved, or it is at its ceiling and still passed.
     */
    bool oldmalloc = !major && (stat->oldmalloc_bytes.limit != causes->oldmalloc_limit ||
                                is_over(stat->oldmalloc_bytes));
    *causes = (struct causes){
        .due = (unsigned)oldmalloc << CAUSE_OLDMALLOC,
        .oldmalloc_limit = stat->oldmalloc_bytes.limit,
        .stressed = trigger == CAUSE_STRESS,
    };
    return found;
}

void causes_marked(struct causes *causes, const struct gc_stat *stat)
{
    causes->due |= (unsigned)is_over(stat->old_objects) << CAUSE_OLDGEN |
                   (unsigned)is_over(stat->shady_objects) << CAUSE_SHADY;
}
