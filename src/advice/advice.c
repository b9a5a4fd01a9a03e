#include "src/advice/advice.h"

#include <stdlib.h>

#include "src/advice/rules.h"
#include "src/model/query.h"

enum { LATELY_S = 30, LONGER_S = 1800, WARM_UP_S = 3 };

/* The most urgent first. docs/advice.md describes each. */
// clang-format off
static const struct rule {
    const char *name, *runtime; /* NULL for any */
    rule_check *check;
    enum { OTHER, GC_CAUSE } finds;
    struct selection reads; /* the top rows that it needs, if any */
    size_t rows;
} rules[] = {
    {"deadlock", NULL, check_deadlock},
    {"erlang_mailbox", "erlang", check_erlang_mailbox, OTHER, {TABLE_HEAPS, "beam.mailbox"}, 3},
    {"erlang_binary_memory", "erlang", check_erlang_binary_memory, OTHER, {TABLE_HEAPS, "beam.vheap_bytes"}, 3},
    {"live_growth", NULL, check_live_growth, OTHER, {TABLE_HEAPS, "heap_bytes"}, 3},
    {"jvm_allocation_stall", "jvm", check_jvm_stalls, GC_CAUSE},
    {"jvm_full_gc", "jvm", check_jvm_full_gc, GC_CAUSE},
    {"jvm_safepoint", "jvm", check_jvm_safepoint},
    {"erlang_ets", "erlang", check_erlang_ets},
    {"hot_lock", NULL, check_hot_lock, OTHER, {TABLE_LOCKS, "wait_ns_per_s"}, 3},
    {"ruby_gvl", "ruby", check_ruby_gvl},
    {"explicit_gc", NULL, check_explicit_gc, GC_CAUSE},
    {"ruby_gc_reason", "ruby", check_ruby_reason, GC_CAUSE, {TABLE_HEAPS, "heap_bytes"}, 8},
    {"erlang_binary_gc", "erlang", check_erlang_binary_gc, GC_CAUSE, {TABLE_HEAPS, "beam.reductions_per_s"}, 3},
    {"erlang_min_heap", "erlang", check_erlang_min_heap, GC_CAUSE, {TABLE_HEAPS, "gc_count_per_s"}, 3},
    {"jvm_humongous", "jvm", check_jvm_humongous, GC_CAUSE},
    {"jvm_metadata", "jvm", check_jvm_metadata, GC_CAUSE, {TABLE_HEAPS, "heap_bytes"}, 8},
    {"gc_time", NULL, check_gc_time},
};
// clang-format on

struct advisor {
    struct trail lately, longer;
};

struct advisor *advisor_new(enum advice_span span)
{
    struct advisor *advisor = must(malloc(sizeof *advisor));
    struct trail whole = {INFINITY, span == ADVICE_SINCE_START ? INFINITY : 0};
    *advisor = span == ADVICE_LATELY
                   ? (struct advisor){{LATELY_S, WARM_UP_S}, {LONGER_S, WARM_UP_S}}
                   : (struct advisor){whole, whole};
    return advisor;
}

void advisor_free(struct advisor *advisor)
{
    if (!advisor)
        return;
    trail_clear(&advisor->lately);
    trail_clear(&advisor->longer);
    free(advisor);
}

static bool applies(const struct rule *rule, const struct schema *schema)
{
    return !rule->runtime || field_is(schema->hello, "runtime", rule->runtime);
}

json_t *advisor_review(struct advisor *advisor, const struct sample *sample,
                       const struct sample *previous)
{
    json_t *advice = json_array();
    const char *gc_remedy = NULL;
    trail_advance(&advisor->lately, sample, previous);
    trail_advance(&advisor->longer, sample, previous);
    for (const struct rule *rule = rules; rule < rules + LENGTH(rules); rule++) {
        if (!applies(rule, sample->schema))
            continue;
        struct study study = {sample, &advisor->lately, &advisor->longer,
                              must(json_pack("{ss}", "rule", rule->name)), gc_remedy};
        rule->check(&study);
        if (json_object_size(study.piece) > 1)
            json_array_append(advice, study.piece);
        if (rule->finds == GC_CAUSE && !gc_remedy)
            gc_remedy = field_text(study.piece, "remedy");
        json_decref(study.piece);
    }
    return advice;
}

void advice_select(json_t *selections, const struct schema *schema)
{
    for (const struct rule *rule = rules; rule < rules + LENGTH(rules); rule++)
        if (rule->reads.sort && applies(rule, schema))
            query_select(selections, schema, rule->reads, rule->rows);
}
