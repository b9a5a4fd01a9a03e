/* What a rule sees and how it speaks. advice.c has the table of rules. */
#ifndef ADVICE_RULES_H
#define ADVICE_RULES_H

#include "src/advice/trail.h"
#include "src/advice/words.h"

#define MIB 1048576.0

/* One sample, with its past. Tests on what is unknown, which is NAN, must come out as silence. */
struct study {
    const struct sample *sample;
    struct trail *lately, *longer;
    json_t *piece;         /* the advice that the rule is writing */
    const char *gc_remedy; /* of the first rule to have found a cause of collections, or NULL */
};

/* A rule says all four parts or none. A remedy that is a setting is just the text to paste. */
enum part { SUMMARY, EVIDENCE, MEANING, REMEDY };

/* Adds to a part, with nothing in between. */
void say(struct study *study, enum part part, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool study_runs(const struct study *study, const char *runtime);
/* The number that a setting starts with, or NAN; and its text, or "". */
double study_setting(const struct study *study, const char *name);
const char *study_setting_text(const struct study *study, const char *name);
json_t *study_gauge(const struct study *study, const char *name);
/* A counter's growth lately: of a row, of `gc`, or of a gauge. */
struct growth study_growth(struct study *study, enum table_id table, const json_t *row,
                           const char *key);
struct growth study_gc(struct study *study, const char *key);
struct growth study_gauge_growth(struct study *study, const char *name);
/* A gauge's trend over either span; `steady` only if it rose by so much, for at least so long. */
struct trend study_trend(struct study *study, enum table_id table, const json_t *row,
                         const char *key, double least_s, double least_rise);
/* The collections of a kind and a reason, added up. Either may be NULL. */
struct collections {
    double count, seconds;
    double time_s; /* NAN where they are not timed */
};
struct collections study_collections(struct study *study, struct trail *trail, const char *kind,
                                     const char *reason);
/* Those lately if there are at least `enough`, else those over the longer span. */
struct collections study_rare_collections(struct study *study, const char *kind, const char *reason,
                                          double enough);
/* Says ", taking 1.2 s (12% of the time)" as evidence, if they were timed. */
void say_their_time(struct study *study, struct collections collections);
/* Warns, under the meaning, if so much more memory would not fit the target's cgroup. */
void say_if_too_large(struct study *study, double more_bytes);
/* "cart_cache (<0.812.0>)", or whichever of the two a row has. */
struct words study_row_name(const json_t *row);
/* One of the two, short enough for a summary. */
struct words study_short_name(const json_t *row);

/* The row whose counter grew the fastest lately, among those that `eligible` (or NULL) passes. */
json_t *study_fastest(struct study *study, enum table_id table, const char *key,
                      bool (*eligible)(const struct study *study, const json_t *row),
                      struct growth *growth);

typedef void rule_check(struct study *study);

rule_check check_deadlock, check_gc_time, check_live_growth, check_hot_lock, check_explicit_gc;
rule_check check_ruby_reason, check_ruby_gvl;
rule_check check_erlang_mailbox, check_erlang_min_heap, check_erlang_binary_gc,
    check_erlang_binary_memory, check_erlang_ets;
rule_check check_jvm_humongous, check_jvm_full_gc, check_jvm_metadata, check_jvm_stalls,
    check_jvm_safepoint;

/* What the rules for any runtime borrow from those for one. */
void say_larger_java_heap(struct study *study, double least_factor);
bool is_coarse_ets_lock(const struct study *study, const json_t *row);

#endif
