#include "src/analysis/fold.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/analysis/period.h"
#include "src/analysis/tree.h"
#include "src/base/problem.h"
#include "src/model/arrange.h"
#include "src/model/decode.h"
#include "src/model/encode.h"

enum { KEPT_MEMBERS = 50, MAX_RULES = 64 };

struct fold {
    struct tree_totals totals;
    const struct schema *typical;
    size_t count;
    int64_t from_ms, to_ms;
    double cpu_ns;
    struct rows members;
    /* The first piece of each rule, with its process's row; and how many more had it. */
    struct advice_list advice;
    size_t sharing[MAX_RULES];
};

struct fold *fold_new(void)
{
    return must(calloc(1, sizeof(struct fold)));
}

static struct row *member_row(const struct sample *totals)
{
    const struct row *host = sample_row(totals, TABLE_HOST);
    struct row *row = row_new(table_builtin(TABLE_MEMBERS));
    row_set_number(row, COL_PID, totals->schema->pid);
    row_set_text(row, COL_NAME, totals->name);
    row_set_number(row, COL_CPU_NS, row_number(host, COL_CPU_NS));
    row_set_number(row, COL_RSS_BYTES, row_number(host, COL_RSS_BYTES));
    tree_describe_member(row, totals);
    return row;
}

static void keep_costliest(struct rows *members)
{
    static const enum column_id costs[] = {COL_GC_TIME_NS, COL_WAIT_NS, COL_CPU_NS, COL_RSS_BYTES};
    struct row_index kept = {0};
    for (size_t i = 0; i < LENGTH(costs); i++) {
        struct rows top =
            arrange_rows(members, "", table_column(table_builtin(TABLE_MEMBERS), costs[i]), false);
        rows_cut(&top, KEPT_MEMBERS);
        row_index_put_all(&kept, &top);
        rows_clear(&top);
    }
    rows_clear(members);
    rows_extend(members, &kept.rows);
    row_index_clear(&kept);
}

static void note_advice(struct fold *fold, const struct sample *totals, const struct row *member)
{
    FOR_ADVICE (piece, &totals->advice) {
        const struct advice *first = advice_find(&fold->advice, piece->rule);
        struct advice own = *piece;
        own.culprit = member;
        if (first)
            fold->sharing[first - fold->advice.pieces]++;
        else if (fold->advice.count < MAX_RULES)
            advice_append(&fold->advice, &own);
    }
}

void fold_add(struct fold *fold, const struct sample *totals)
{
    struct contribution contribution = {0};
    int64_t from_ms = totals->time_ms - (int64_t)(fmax(totals->period->duration_ns, 0) / 1e6);
    tree_totals_choose_typical(&fold->totals, totals, &fold->typical);
    tree_totals_add(&fold->totals, &contribution, totals, true);
    contribution_clear(&contribution);
    fold->from_ms = !fold->count || from_ms < fold->from_ms ? from_ms : fold->from_ms;
    fold->to_ms = totals->time_ms > fold->to_ms ? totals->time_ms : fold->to_ms;
    /* One that is unknown leaves the sum unknown. */
    fold->cpu_ns += row_number(sample_row(totals, TABLE_HOST), COL_CPU_NS);
    struct row *member = member_row(totals);
    note_advice(fold, totals, member);
    rows_take(&fold->members, member);
    if (++fold->count % (8 * KEPT_MEMBERS) == 0) {
        keep_costliest(&fold->members);
        tree_totals_prune(&fold->totals);
    }
}

/* Their sum at the start, when it is nothing, or at the end. */
static struct sample *sum_at(struct fold *fold, const struct schema *schema, bool is_end,
                             const struct sample *previous)
{
    struct sample *sum = sample_new(schema, is_end ? fold->to_ms : fold->from_ms);
    struct row *host = row_new(table_builtin(TABLE_HOST));
    row_set_number(host, COL_CPU_NS, is_end ? fold->cpu_ns : 0 * fold->cpu_ns);
    rows_take(&sum->tables[TABLE_HOST].rows, host);
    sum->uptime_ns = 1e6 * (double)(sum->time_ms - fold->from_ms);
    if (is_end) {
        tree_totals_fill(&fold->totals, NULL, 0, sum);
        rows_extend(&sum->tables[TABLE_MEMBERS].rows, &fold->members);
        sum->tables[TABLE_MEMBERS].sent = true;
        sum->tables[TABLE_MEMBERS].about.population = (double)fold->count;
    }
    struct sample *decoded = tree_complete(sum, previous);
    sample_release(sum);
    return decoded;
}

static const struct sample *close_period(struct fold *fold)
{
    char name[32];
    struct problem ignored;
    snprintf(name, sizeof name, "%zu processes", fold->count);
    char *hello = encode_tree_hello(fold->typical, name, 0, "");
    const struct schema *schema = must(decode_hello(hello, strlen(hello), &ignored));
    struct sample *start = must(sum_at(fold, schema, false, NULL));
    struct sample *end = sum_at(fold, schema, true, start);
    struct advice_list advice = {0};
    FOR_ADVICE (piece, &fold->advice)
        tree_pass_on_advice(&advice, piece, piece->culprit,
                            fold->sharing[piece - fold->advice.pieces]);
    struct period *period = period_new(true, true);
    period_add(period, start, (struct advice_list){0});
    period_add(period, end ? end : start, advice);
    sample_release(start);
    sample_release(end);
    schema_release(schema);
    free(hello);
    return period_close(period);
}

const struct sample *fold_close(struct fold *fold)
{
    keep_costliest(&fold->members);
    const struct sample *sum = fold->count ? close_period(fold) : NULL;
    tree_totals_clear(&fold->totals);
    schema_release(fold->typical);
    rows_clear(&fold->members);
    advice_clear(&fold->advice);
    free(fold);
    return sum;
}
