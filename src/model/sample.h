/*
 * One snapshot, typed, with what the monitor adds: the time, the host's figures, rates and advice.
 * decode.h builds one, and once it is handed on it is const. What the agent did not send is NAN,
 * NULL, false or empty.
 */
#ifndef MODEL_SAMPLE_H
#define MODEL_SAMPLE_H

#include "src/model/advice.h"
#include "src/model/period_facts.h"
#include "src/model/schema.h"

/* What `about` says of one field, or of one gauge. */
struct figure_note {
    const char *key;
    double counted_ns;
    double age_ns;      /* it is this old */
    const char *covers; /* it stands for less than its name says */
    bool shown_only;
};

/* "About a table" in gctop-protocol(7). */
struct about {
    const char *note, *title;
    double population, matched, dropped, counted_ns, age_ns, confirmed_ns;
    bool lower_bound, needs_deep;
    const struct row *sums;
    struct figure_note *figures;
    size_t figure_count;
    bool partial;         /* the monitor added it up from a table that was cut */
    bool from_first_seen; /* after a baseline, some rows count from when they were first seen */
};

struct sample_table {
    bool sent;
    struct rows rows; /* one for a table that is an object */
    struct about about;
};

/* Each thread waits for a lock that the next one holds. */
struct deadlock {
    struct deadlock_step {
        const char *thread, *waiting_on, *site;
        const struct stack *stack;
    } * cycle;
    size_t length;
};

/* The answer to a poll's `detail`. */
struct detail {
    const struct row *identity; /* its table says which grouping is meant */
    struct pairs fields;
    const struct stack *stack;
    struct wait_site {
        const char *site;
        double count, wait_ns;
    } * sites;
    size_t site_count;
};

struct memory_range {
    const char *name;
    uint64_t start, end;
};

struct sample {
    int references;
    const struct schema *schema;
    int64_t time_ms; /* since the epoch */
    double uptime_ns;
    const char *name; /* the program's present name, or else the hello's */
    bool final;
    struct {
        bool offered, on, permanent;
        const char *adds, *cost;
    } deep;
    struct {
        const char *kind, *reason;
        double elapsed_ns;
    } pause;
    struct sample_table tables[MAX_TABLES];
    struct deadlock *deadlocks;
    size_t deadlock_count;
    struct detail detail;
    struct memory_range *memory_ranges;
    size_t memory_range_count;
    struct advice_list advice;
    const struct period_facts *period; /* NULL unless it is the totals of a period */
    /* How many samples of a recording were passed over just before it, and when the last was. */
    size_t skipped;
    int64_t skipped_until_ms;

    /* What it was decoded from: for the history, recordings, and the keys that we do not know. */
    const char *line;
    size_t line_size;
    struct arena arena;
    const struct sample *origin; /* a copy shares its texts with this one */
};

/* An empty one, with no line. */
struct sample *sample_new(const struct schema *schema, int64_t time_ms);
/* Its rows, sums, notes and advice are its own, to be changed before it is handed on. */
struct sample *sample_copy(const struct sample *sample);
const struct sample *sample_retain(const struct sample *sample);
void sample_release(const struct sample *sample);
/* Retains `sample`, which may be NULL, in place of the one that is held. */
void sample_replace(const struct sample **held, const struct sample *sample);

/* Whether the counters of `later` go on from those of `earlier`, which may be NULL. */
bool sample_continues(const struct sample *earlier, const struct sample *later);

/* Of a NULL sample, too. */
const struct rows *sample_rows(const struct sample *sample, enum table_id table);
/* The one row of `gc` or `host`, or NULL. */
const struct row *sample_row(const struct sample *sample, enum table_id table);
bool sample_has_table(const struct sample *sample, enum table_id table);
/* A grouping has its own population; its notes, clocks and sums are its family's. */
const struct about *sample_about(const struct sample *sample, enum table_id table);
const struct about *sample_family_about(const struct sample *sample, enum table_id table);
/* The note on a key, on a column of a table, or on a gauge; or NULL. */
const struct figure_note *about_figure(const struct about *about, const char *key);
const struct figure_note *sample_figure_note(const struct sample *sample, enum table_id table,
                                             enum column_id column);
const struct figure_note *sample_gauge_note(const struct sample *sample, const struct row *gauge);

/* A column's sum over the whole population; also of a rate. */
double sample_sum(const struct sample *sample, enum table_id table, enum column_id column);
/* How many rows there are in all, sent or not. */
double sample_population(const struct sample *sample, enum table_id table);
/* Whether every row of the table is here. */
bool sample_is_whole(const struct sample *sample, enum table_id table);
/* For how long a column, or with COL_NONE the table, has been counted. NAN without a clock. */
double sample_counted_ns(const struct sample *sample, enum table_id table, enum column_id column);
/* Nanoseconds a second in the collector, or failing that stopped by it. */
double sample_gc_share(const struct sample *sample);
/* Whether a table needs deep probes, and they are off. */
bool sample_lacks_deep(const struct sample *sample, enum table_id table);

#endif
