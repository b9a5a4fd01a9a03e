/* What a rule is, what it can ask about the target, and how it writes its advice. */
#ifndef ADVICE_RULE_CONTEXT_H
#define ADVICE_RULE_CONTEXT_H

#include "src/advice/series.h"
#include "src/advice/words.h"
#include "src/base/problem.h"

#define MIB 1048576.0

enum { MAX_RULE_INPUTS = 3, MAX_RULE_KEYS = 64 };
/* A summary fits on a line of 80 columns. The engine cuts the names in a longer one. */
enum { SUMMARY_CHARACTERS = 76 };

struct rule_context;

/* Advice is listed in this order. Within a rank, a runtime's rules come before the general ones. */
enum rule_rank {
    RANK_DEADLOCK,
    RANK_FAULT,      /* a fault of the program that explains the growth or the waiting below */
    RANK_GROWTH,     /* memory that keeps growing, or is near its limit */
    RANK_STALL,      /* the whole program stands still */
    RANK_CONTENTION, /* threads wait for each other */
    RANK_OVERLOAD,   /* too many threads, or collections that the program asks for */
    RANK_SETTING,    /* a setting of the collector would help */
    RANK_SYMPTOM,
    RANK_COUNT
};

/* The top rows that a rule needs in each poll: by `column`, or without one by the runtime's `key`.
 */
struct rule_input {
    enum table_id table;
    enum column_id column;
    int key;
    size_t rows;
};

struct rule {
    const char *name;
    void (*check)(struct rule_context *context);
    enum rule_rank rank;
    bool finds_gc_cause; /* its remedy is then that of gc_time too */
    bool finds_growth;   /* when it fires, no later rule offers more memory */
    bool holds_for_sums; /* the figures of a tree may be added up before it looks at them */
    struct rule_input reads[MAX_RULE_INPUTS];
};

/* A column of the runtime's own; or, with TABLE_GAUGES, the name of a gauge. */
struct rule_key {
    enum table_id table;
    const char *key;
    bool optional;        /* only some versions, collectors or states of the runtime have it */
    const char *declared; /* with TABLE_AGENT: the name of the agent's own table */
};

/* NULL if this agent does not have the key's table. */
const struct table *rule_key_table(const struct rule_key *key, const struct schema *schema);

/* How to word a program's own requests for a collection. */
struct explicit_gc {
    const char *reason; /* for an agent whose hello does not name it */
    double enough;      /* so many are worth advice */
    const char *call, *note, *remedy;
};

/* A runtime's rules, and what the general rules need to know of it. Any member may be left out. */
struct rule_set {
    const struct rule *rules;
    size_t rule_count;
    /* Rules name these by their index, through rule_column and rule_gauge. */
    const struct rule_key *keys;
    size_t key_count;

    bool pauses_one_heap; /* for an agent whose hello has no pause_scope */
    bool reserves_heap;   /* its RSS grows for a while by itself, as its heap is first used */
    /* How much of the process's memory may be garbage that no collection has looked at yet. */
    double (*uncollected_bytes)(const struct rule_context *context);
    const struct explicit_gc *explicit_gc;
    /* Whether a lock has a rule of its own, so that hot_lock leaves it alone. */
    bool (*claims_lock)(const struct rule_context *context, const struct row *lock);
    /* These write the remedy: for too much collecting, and for a leak whose site is not known. */
    void (*say_more_heap)(struct rule_context *context);
    void (*say_how_to_find_leak)(struct rule_context *context);
};

bool rule_set_pauses_one_heap(const struct rule_set *runtime, const struct schema *schema);

/* One sample, with its past. A test on what is unknown, which is NAN, must not fire the rule. */
struct rule_context {
    const struct sample *sample, *previous;
    const struct rule_set *runtime; /* never NULL */
    const enum column_id *columns;  /* the runtime's keys, bound at the hello */
    struct series_set *lately, *longer;
    const struct advice_list *given; /* by the rules before this one */
    const char *gc_remedy;           /* of the first rule that found a cause of collections */
    double weight; /* optional: of two pieces of one rank that have one, the heavier comes first */
    struct advice piece; /* what this rule has written */
};

/* A rule writes all four parts or none. A remedy that is a setting is just the text to paste. */
enum part { SUMMARY, EVIDENCE, MEANING, REMEDY };

/* Adds to a part, with nothing in between. */
void say(struct rule_context *context, enum part part, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Names the row that the advice is about: Enter opens it, and a recording keeps it. */
void blame(struct rule_context *context, const struct row *row);
bool rule_has_fired(const struct rule_context *context, const char *rule);
/* Whether a rule that finds growth has fired. */
bool rule_memory_rises(const struct rule_context *context);

/* COL_NONE, or NULL, where this agent does not have that key. */
enum column_id rule_column(const struct rule_context *context, int key);
/* The rows of the table that has this key; none where the agent lacks that table. */
const struct rows *rule_key_rows(const struct rule_context *context, int key);
const struct row *rule_gauge(const struct rule_context *context, int key);
/* The number that a setting starts with, or NAN; and its text, or "". */
double rule_setting(const struct rule_context *context, const char *name);
const char *rule_setting_text(const struct rule_context *context, const char *name);
const struct rows *rule_rows(const struct rule_context *context, enum table_id table);

/* A counter's growth lately: of a row, of `gc`, or of a gauge. */
struct growth rule_growth(struct rule_context *context, const struct row *row,
                          enum column_id column);
struct growth rule_gc(struct rule_context *context, enum column_id column);
struct growth rule_gauge_growth(struct rule_context *context, int key);
/* The trend of a gauge's floor. All zero unless it has risen steadily by so much, for so long. */
struct trend rule_trend(struct rule_context *context, const struct row *row, enum column_id column,
                        double least_s, double least_rise);
/* The same for a figure that the rule works out, and follows under a name, a literal. */
struct trend rule_trend_of(struct rule_context *context, const char *name, double value,
                           double least_s, double least_rise);
/* The row whose counter grew the fastest lately, among those that `eligible` (or NULL) passes. */
const struct row *rule_fastest(struct rule_context *context, enum table_id table,
                               enum column_id column,
                               bool (*eligible)(const struct rule_context *, const struct row *),
                               struct growth *growth);

/* The collections of a kind and a reason, added up. Either may be NULL. */
struct collections {
    double count, seconds;
    double time_s; /* NAN where they are not timed */
};
struct collections rule_collections(struct rule_context *context, struct series_set *span,
                                    const char *kind, const char *reason);
/* Those lately if there are at least `enough`, else those over the longer span. */
struct collections rule_rare_collections(struct rule_context *context, const char *kind,
                                         const char *reason, double enough);

/* Says ", taking 1.2 s (12% of the time)" as evidence, if they were timed. */
void say_their_time(struct rule_context *context, struct collections collections);
/*
 * Every remedy that gives the program more memory calls this. It warns if so much would not fit the
 * cgroup, and while memory rises the engine withholds the remedy, which would only hide the fault.
 */
void say_if_too_large(struct rule_context *context, double more_bytes);
/* "cart_cache (<0.812.0>)", or whichever of the two a row has. */
struct words rule_row_name(const struct row *row);
/* One of the two, short enough for a summary. */
struct words rule_short_name(const struct row *row);

#endif
