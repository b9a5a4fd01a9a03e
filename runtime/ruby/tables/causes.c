#include "runtime/ruby/tables/causes.h"

static const struct {
    const char *name, *meaning;
} cause_texts[CAUSE_COUNT] = {
    [CAUSE_EXPLICIT] = {.name = "explicit",
                        .meaning = "The program asked: GC.start, GC.compact or a C extension."},
    [CAUSE_STRESS] = {.name = "stress",
                      .meaning = "GC.stress is on, so Ruby collects at every allocation."},
    [CAUSE_NOFREE] = {.name = "nofree",
                      .meaning = "The last collection freed too few slots: the heap is too small "
                                 "for the objects that stay alive."},
    [CAUSE_OLDGEN] = {.name = "oldgen",
                      .meaning = "Long-lived objects passed their limit, by default twice as many "
                                 "as after the last major collection."},
    [CAUSE_SHADY] = {.name = "shady",
                     .meaning = "Too many long-lived objects have no write barrier. Most come from "
                                "C extensions."},
    [CAUSE_OLDMALLOC] = {.name = "oldmalloc",
                         .meaning = "Memory outside the slots (large strings, arrays, hashes) "
                                    "grew past its limit since the last major collection."},
    [CAUSE_NEWOBJ] = {.name = "newobj", .meaning = "There was no free slot for a new object."},
    [CAUSE_MALLOC] = {.name = "malloc",
                      .meaning = "Memory outside the slots (large strings, arrays, hashes) grew "
                                 "past its limit since the last collection."},
    [CAUSE_COMPACT] = {.name = "compact",
                       .meaning = "The collection also moved objects together: GC.compact, "
                                  "GC.auto_compact or Process.warmup."},
    [CAUSE_NOMEMORY] = {.name = "nomemory",
                        .meaning = "malloc failed. Ruby collects once, and if that does not help "
                                   "it raises NoMemoryError."},
    [CAUSE_UNKNOWN] =
        {.name = "unknown",
         .meaning =
             "It ran between two reads from outside, and Ruby keeps only the latest reason."},
    [CAUSE_STARTUP] = {.name = "startup",
                       .meaning = "It ran before gctop began to count, so its cause and its time "
                                  "are not known."},
};

/* Stress passes for an allocation that forced a major collection, unless one was due anyway. */
static bool is_stress(const struct causes *causes, const struct gc_stat *stat)
{
    /* So does a failed malloc. Only the flag tells the two apart for certain. */
    if (stat->gc_by == BY_MALLOC && stat->flags.known)
        return stat->flags.stress;
    return stat->gc_by == BY_STRESS || stat->flags.stress ||
           (stat->major_by == BY_FORCE && stat->gc_by == BY_NEWOBJ) ||
           (causes->stressed && stat->immediate_sweep);
}

static enum cause trigger_of(const struct causes *causes, const struct gc_stat *stat)
{
    if (stat->gc_by == BY_METHOD || stat->gc_by == BY_CAPI)
        return CAUSE_EXPLICIT;
    if (is_stress(causes, stat))
        return CAUSE_STRESS;
    if (stat->gc_by == BY_NEWOBJ)
        return CAUSE_NEWOBJ;
    return stat->major_by == BY_FORCE ? CAUSE_NOMEMORY : CAUSE_MALLOC;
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

void causes_declare(struct agent *agent)
{
    agent->explicit_reason = cause_texts[CAUSE_EXPLICIT].name;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        metadata_define(&agent->metadata.glossary, cause_texts[cause].name,
                        cause_texts[cause].meaning);
}

int cause_row(struct collector *collector, bool major, enum cause cause)
{
    return collector_reason(collector, major ? "major" : "minor", cause_texts[cause].name);
}

void causes_add(struct collector *collector, struct collection *collection, bool major,
                unsigned causes)
{
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes >> cause & 1)
            collection_add_reason(collection, cause_row(collector, major, cause));
}

void causes_count_unseen(struct collector *collector, enum cause cause, uint64_t count,
                         uint64_t majors)
{
    count_add(&collector->count, count);
    count_add(&collector->reasons[cause_row(collector, true, cause)].count, majors);
    count_add(&collector->reasons[cause_row(collector, false, cause)].count, count - majors);
}
