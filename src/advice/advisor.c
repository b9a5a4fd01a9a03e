#include "src/advice/advisor.h"

#include <stdlib.h>

#include "src/advice/general.h"

enum { LATELY_S = 30, LONGER_S = 1800, WARM_UP_S = 3 };

static const struct rule_set no_rules;

struct advisor {
    const struct rule_set *runtime;
    struct series_set lately, longer;
    const struct schema *bound; /* to which `columns` apply */
    enum column_id columns[MAX_RULE_KEYS];
};

struct advisor *advisor_new(enum advice_span span, const struct rule_set *runtime)
{
    struct advisor *advisor = must(calloc(1, sizeof *advisor));
    bool lately = span == ADVICE_LATELY;
    advisor->runtime = runtime ? runtime : &no_rules;
    advisor->lately.span_s = lately ? LATELY_S : INFINITY;
    advisor->longer.span_s = lately ? LONGER_S : INFINITY;
    advisor->lately.warm_up_s = advisor->longer.warm_up_s = lately                       ? WARM_UP_S
                                                            : span == ADVICE_SINCE_START ? INFINITY
                                                                                         : 0;
    return advisor;
}

void advisor_free(struct advisor *advisor)
{
    if (!advisor)
        return;
    series_clear(&advisor->lately);
    series_clear(&advisor->longer);
    schema_release(advisor->bound);
    free(advisor);
}

static const struct column *own_column(const struct schema *schema, const struct rule_key *key)
{
    /* An older agent lacks a table that its runtime's rules name. */
    const struct table *table = rule_key_table(key, schema);
    return table ? table_column_by_key(table, key->key) : NULL;
}

static void bind_keys(struct advisor *advisor, const struct schema *schema)
{
    if (advisor->bound == schema)
        return;
    schema_release(advisor->bound);
    advisor->bound = schema_retain(schema);
    for (size_t i = 0; i < advisor->runtime->key_count; i++) {
        const struct column *column = own_column(schema, &advisor->runtime->keys[i]);
        advisor->columns[i] = column ? column->id : COL_NONE;
    }
}

/* What one pass over the rules has given so far. */
struct review {
    struct advice_list given;
    const char *gc_remedy;
    /* Of the last piece, while its rank lasts. */
    double last_weight;
};

static void withhold_remedy(struct rule_context *context)
{
    free(context->piece.meaning);
    free(context->piece.remedy);
    context->piece.meaning = context->piece.remedy = NULL;
    context->piece.offers_memory = false;
    say(context, MEANING,
        "It follows from the growth above. More memory would only delay the end.");
    say(context, REMEDY, "Stop that growth first.");
}

static void add_piece(struct review *review, const struct rule *rule, struct rule_context *context)
{
    struct advice *piece = &context->piece;
    if (piece->offers_memory && rule_memory_rises(context))
        withhold_remedy(context);
    if (piece->predates_watch)
        say(context, EVIDENCE, " This includes the time before gctop began to watch.");
    words_fit(piece->summary, SUMMARY_CHARACTERS);
    piece->rule = (char *)rule->name;
    piece->finds_growth = rule->finds_growth;
    struct advice *added = advice_append(&review->given, piece);
    if (rule->finds_gc_cause && !review->gc_remedy)
        review->gc_remedy = added->remedy;
    if (review->last_weight > 0 && context->weight > review->last_weight) {
        struct advice lighter = added[-1];
        added[-1] = *added;
        *added = lighter;
    } else {
        review->last_weight = context->weight;
    }
}

static void run_rule(struct review *review, const struct rule *rule, struct rule_context context)
{
    context.given = &review->given;
    context.gc_remedy = review->gc_remedy;
    rule->check(&context);
    if (context.piece.summary)
        add_piece(review, rule, &context);
    free(context.piece.summary);
    free(context.piece.evidence);
    free(context.piece.meaning);
    free(context.piece.remedy);
}

struct advice_list advisor_review(struct advisor *advisor, const struct sample *sample,
                                  const struct sample *previous)
{
    const struct rule_set *sets[] = {advisor->runtime, &general_rules};
    struct review review = {0};
    bind_keys(advisor, sample->schema);
    series_advance(&advisor->lately, sample, previous);
    series_advance(&advisor->longer, sample, previous);
    const struct rule_context context = {.sample = sample,
                                         .previous = advisor->lately.previous,
                                         .runtime = advisor->runtime,
                                         .columns = advisor->columns,
                                         .lately = &advisor->lately,
                                         .longer = &advisor->longer};
    for (enum rule_rank rank = 0; rank < RANK_COUNT; rank++) {
        review.last_weight = 0;
        for (size_t set = 0; set < LENGTH(sets); set++)
            for (size_t i = 0; i < sets[set]->rule_count; i++)
                if (sets[set]->rules[i].rank == rank &&
                    (!sample->schema->is_tree || sets[set]->rules[i].holds_for_sums))
                    run_rule(&review, &sets[set]->rules[i], context);
    }
    return review.given;
}

static void select_inputs(const struct rule_set *set, const struct rule *rule,
                          const struct schema *schema, struct selections *selections)
{
    for (const struct rule_input *input = rule->reads;
         input < rule->reads + MAX_RULE_INPUTS && input->table; input++) {
        const struct table *table = !input->column && set->keys[input->key].declared
                                        ? rule_key_table(&set->keys[input->key], schema)
                                        : schema->tables[input->table];
        if (!table)
            continue;
        const struct column *column = input->column
                                          ? table_column(table, input->column)
                                          : table_column_by_key(table, set->keys[input->key].key);
        if (column && schema->offered[table->id])
            selections_add(selections, selection_by(table, column, input->rows));
    }
}

void advisor_select(const struct rule_set *runtime, const struct schema *schema,
                    struct selections *selections)
{
    const struct rule_set *sets[] = {runtime ? runtime : &no_rules, &general_rules};
    for (size_t set = 0; set < LENGTH(sets); set++)
        for (size_t i = 0; i < sets[set]->rule_count; i++)
            select_inputs(sets[set], &sets[set]->rules[i], schema, selections);
}

bool advisor_pauses_one_heap(const struct rule_set *runtime, const struct schema *schema)
{
    return rule_set_pauses_one_heap(runtime ? runtime : &no_rules, schema);
}
