/*
 * Keeps a figure from outliving its source, or from standing for more than it covers. An agent
 * says once which figures come from which source, and then only tells the source's own state.
 * Every snapshot leaves out the figures of a source that has stopped, and gives the age of those
 * that are not fresh.
 *
 *     static struct freshness gc_log = {.fresh_ns = 2 * NS_PER_S};
 *     FIGURES_FROM(&agent->figures, &gc_log, TABLE_GC, "live_bytes", "max_ns");
 *     freshness_update(&gc_log);      after each successful read
 *     freshness_stop(&gc_log);        when it is switched off or lost
 *
 * A field is a key of the table's rows, or a gauge's name in TABLE_GAUGES. "" is every number and
 * histogram of the table.
 */
#ifndef PROBE_FRESHNESS_H
#define PROBE_FRESHNESS_H

#include "runtime/probe/counters/table.h"

enum { MAX_FIGURE_NOTES = 128 };

/* The state of one source. It starts as stopped. */
struct freshness {
    uint64_t fresh_ns;  /* figures older than this carry their age; 0 if events keep them current */
    uint64_t expiry_ns; /* figures older than this are left out; 0 for never */
    count_t updated_ns; /* by clock_now_ns; 0 while stopped */
};

/* These two are safe on any thread, and in a signal handler. */
static inline void freshness_update(struct freshness *source)
{
    count_set(&source->updated_ns, clock_now_ns());
}

static inline void freshness_stop(struct freshness *source)
{
    count_set(&source->updated_ns, 0);
}

/* Changed before serving begins, or on the server's thread. Strings are not copied. */
struct figures {
    size_t count;
    struct figure_note {
        enum table_id table;
        const char *field, *covers;
        const struct freshness *source;
    } notes[MAX_FIGURE_NOTES];
};

/* A later call for the same field replaces the source; NULL makes the field always current. */
#define FIGURES_FROM(figures, source, table, ...)                                                  \
    figures_from(figures, source, table, (const char *const[]){__VA_ARGS__, NULL})
void figures_from(struct figures *figures, const struct freshness *source, enum table_id table,
                  const char *const *fields);
/* Says in a short phrase what a figure is limited to, such as "object slots only". NULL clears. */
void figures_cover(struct figures *figures, enum table_id table, const char *field,
                   const char *covers);

/* For the writers of a snapshot. `figures` may be NULL. */
bool figures_shown(const struct figures *figures, enum table_id table, const char *field);
/* A copy of the table whose reads leave out what is not to be shown. */
struct table figures_filter(const struct figures *figures, enum table_id id,
                            const struct table *table);
/* The age of a whole table, or 0 while it is fresh. */
uint64_t figures_table_age_ns(const struct figures *figures, enum table_id table);
/* Writes `age_by_field` and `covers`. */
void figures_write_about(const struct figures *figures, enum table_id table,
                         struct json_writer *out);

#endif
