#include "src/analysis/period.h"

#include <stdlib.h>

#include "src/advice/advice.h"
#include "src/model/baseline.h"
#include "src/model/derive.h"

struct period {
    struct baseline *baseline;
    /* A process that has ended has no host figures, so the last sample may lack them. */
    struct sample *last, *last_with_host;
    bool from_start;
    size_t sample_count;
    struct advisor *advisor;
    json_t *advice, *passing_advice; /* the second by rule */
};

static void replace(struct sample **held, struct sample *sample)
{
    sample_release(*held);
    *held = sample_retain(sample);
}

static void take(struct period *period, struct sample *sample)
{
    json_t *piece;
    size_t i;
    json_decref(period->advice);
    period->advice = advisor_review(period->advisor, sample, period->last);
    /* What the first sample says may be about long before. */
    bool about_period = period->from_start || period->last;
    json_array_foreach (json_object_get(sample->data, "advice"), i, piece) {
        json_t *dated = json_copy(piece);
        json_object_set(dated, "last_seen", json_object_get(sample->data, "time"));
        if (about_period && json_object_size(period->passing_advice) < 64)
            json_object_set(period->passing_advice, field_text(piece, "rule"), dated);
        json_decref(dated);
    }
    baseline_notice(period->baseline, sample);
    replace(&period->last, sample);
    if (sample_table(sample, TABLE_HOST))
        replace(&period->last_with_host, sample);
    period->sample_count++;
}

struct period *period_new(struct sample *first, bool from_start)
{
    struct period *period = must(malloc(sizeof *period));
    *period = (struct period){
        baseline_new(first), .from_start = from_start, .passing_advice = json_object(),
        .advisor = advisor_new(from_start ? ADVICE_SINCE_START : ADVICE_SINCE_FIRST)};
    take(period, first);
    return period;
}

bool period_add(struct period *period, struct sample *sample)
{
    bool goes_on =
        baseline_applies(period->baseline, sample) &&
        !(field_number(sample->data, "uptime_ns") < field_number(period->last->data, "uptime_ns"));
    if (goes_on)
        take(period, sample);
    return goes_on;
}

static void set_host(const struct period *period, struct sample *totals)
{
    const struct sample *first = period->baseline->start, *last = period->last_with_host;
    if (!last)
        return;
    json_t *host = json_copy(sample_table(last, TABLE_HOST));
    FOR_COLUMNS (column, totals->schema, TABLE_HOST) {
        if (column->kind != RATE || !json_object_get(host, column->of))
            continue;
        double grown = field_number(host, column->of) -
                       field_number(sample_table(first, TABLE_HOST), column->of);
        field_set(host, column->key, 1e3 * grown / (double)(last->time_ms - first->time_ms));
        /* The total up to a moment well before the end is not the period's. */
        if (last != period->last || !period->from_start)
            field_set(host, column->of, last == period->last ? grown : NAN);
    }
    json_object_set_new(totals->data, tables[TABLE_HOST].name, host);
}

static void set_advice(struct period *period, struct sample *totals)
{
    json_t *piece;
    const char *rule;
    size_t i;
    json_array_foreach (period->advice, i, piece)
        json_object_del(period->passing_advice, field_text(piece, "rule"));
    json_object_foreach (period->passing_advice, rule, piece)
        json_array_append(period->advice, piece);
    json_object_set(totals->data, "advice", period->advice);
}

static void describe(const struct period *period, struct sample *totals)
{
    const struct sample *first = period->baseline->start;
    json_t *about = json_object();
    double ns = field_number(totals->data, "uptime_ns");
    if (!period->from_start)
        ns = isnan(ns) ? 1e6 * (double)(totals->time_ms - first->time_ms)
                       : ns - field_number(first->data, "uptime_ns");
    json_object_set(about, "from", json_object_get(first->data, "time"));
    json_object_set(about, "to", json_object_get(totals->data, "time"));
    field_set(about, "duration_ns", ns);
    field_set(about, "samples", (double)period->sample_count);
    json_object_set_new(about, "from_start", json_boolean(period->from_start));
    field_set(about, "stopped_percent",
              field_number(sample_table(totals, TABLE_GC), "pause_ns_per_s") / 1e7);
    json_object_set_new(totals->data, "period", about);
}

struct sample *period_close(struct period *period)
{
    period->from_start |= period->sample_count == 1;
    struct sample *totals = period->from_start ? sample_copy(period->last)
                                               : baseline_subtract(period->baseline, period->last);
    json_object_del(totals->data, "pause");
    derive_mean_rates(totals);
    set_host(period, totals);
    set_advice(period, totals);
    describe(period, totals);

    baseline_free(period->baseline);
    sample_release(period->last);
    sample_release(period->last_with_host);
    advisor_free(period->advisor);
    json_decref(period->advice);
    json_decref(period->passing_advice);
    free(period);
    return totals;
}
