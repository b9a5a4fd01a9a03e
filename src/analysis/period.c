#include "src/analysis/period.h"

#include <stdlib.h>

#include "src/analysis/timeline.h"
#include "src/base/problem.h"
#include "src/model/baseline.h"
#include "src/model/derive.h"

enum { MAX_PASSING_ADVICE = 64 };

struct period {
    struct baseline *baseline;
    /* A process that has ended has no host figures, so the last sample may lack them. */
    const struct sample *last, *last_with_host;
    bool from_start, pauses_one_heap;
    struct timeline timeline;
    struct advice_list advice;
    struct advice_list passing; /* what each rule said last, at the time */
};

struct period *period_new(bool from_start, bool pauses_one_heap)
{
    struct period *period = must(malloc(sizeof *period));
    *period = (struct period){.from_start = from_start, .pauses_one_heap = pauses_one_heap};
    return period;
}

bool period_takes(const struct period *period, const struct sample *sample)
{
    return !period->last || sample_continues(period->last, sample);
}

const struct sample *period_last(const struct period *period)
{
    return period->last;
}

static void note_passing_advice(struct period *period, const struct sample *sample)
{
    /* A sample is passed over only if it has the same advice as the one before it. */
    for (size_t i = 0; sample->skipped && i < period->passing.count; i++)
        if (period->passing.pieces[i].last_seen_ms == period->last->time_ms)
            period->passing.pieces[i].last_seen_ms = sample->skipped_until_ms;
    FOR_ADVICE (piece, &sample->advice) {
        /* What the first sample says is all about the time before it. */
        if (!period->from_start && (!period->last || piece->predates_watch))
            continue;
        const struct advice *earlier = advice_find(&period->passing, piece->rule);
        int64_t first_seen_ms = earlier ? earlier->first_seen_ms : sample->time_ms;
        advice_remove(&period->passing, piece->rule);
        if (period->passing.count == MAX_PASSING_ADVICE)
            continue;
        struct advice *noted = advice_append(&period->passing, piece);
        noted->first_seen_ms = first_seen_ms;
        noted->last_seen_ms = sample->time_ms;
    }
}

void period_add(struct period *period, const struct sample *sample, struct advice_list advice)
{
    if (!period->baseline)
        period->baseline = baseline_new(sample);
    advice_clear(&period->advice);
    period->advice = advice;
    note_passing_advice(period, sample);
    baseline_notice(period->baseline, sample);
    timeline_add(&period->timeline, sample);
    sample_replace(&period->last, sample);
    if (sample_has_table(sample, TABLE_HOST))
        sample_replace(&period->last_with_host, sample);
}

static double seconds_between(const struct sample *first, const struct sample *last)
{
    double ns = row_number(sample_row(last, TABLE_HOST), COL_MONOTONIC_NS) -
                row_number(sample_row(first, TABLE_HOST), COL_MONOTONIC_NS);
    return isnan(ns) ? (double)(last->time_ms - first->time_ms) / 1e3 : ns / 1e9;
}

static void set_host(const struct period *period, struct sample *totals)
{
    const struct sample *first = period->baseline->start, *last = period->last_with_host;
    if (!last)
        return;
    struct row *host = row_copy(sample_row(last, TABLE_HOST));
    FOR_COLUMNS (column, host->table) {
        if (column->kind != RATE || !row_has(host, column->of))
            continue;
        double grown =
            row_number(host, column->of) - row_number(sample_row(first, TABLE_HOST), column->of);
        row_set_number(host, column->id, grown / seconds_between(first, last));
        /* The total up to a moment well before the end is not the period's. */
        if (last != period->last || !period->from_start)
            row_set_number(host, column->of, last == period->last ? grown : NAN);
    }
    /* The kernel's peak is exact, but is of the period only if it was set in it. */
    const struct timeline_figure *rss = timeline_find(&period->timeline, "host.rss_bytes");
    if (!row_has(host, COL_PEAK_RSS_BYTES) ||
        (!period->from_start && !(row_number(host, COL_PEAK_RSS_BYTES) >
                                  row_number(sample_row(first, TABLE_HOST), COL_PEAK_RSS_BYTES))))
        row_set_number(host, COL_PEAK_RSS_BYTES, rss ? rss->peak : NAN);
    rows_clear(&totals->tables[TABLE_HOST].rows);
    rows_take(&totals->tables[TABLE_HOST].rows, host);
    totals->tables[TABLE_HOST].sent = true;
}

/* A warning that has ended by itself is withdrawn, and so is a remedy that would hide a leak. */
static bool is_withdrawn(const struct period *period, const struct advice *piece)
{
    bool grows = advice_finds_growth(&period->advice) || advice_finds_growth(&period->last->advice);
    return (piece->provisional && piece->last_seen_ms != period->last->time_ms) ||
           (piece->offers_memory && grows);
}

static void add_passing_advice(const struct period *period, struct advice_list *list, bool growth)
{
    FOR_ADVICE (piece, &period->passing)
        if (piece->finds_growth == growth && !advice_find(&period->advice, piece->rule) &&
            !is_withdrawn(period, piece))
            advice_append(list, piece);
}

/* It gets the times, and the detail, that the same rule had as the samples came. */
static void add_whole_advice(const struct period *period, struct advice_list *list,
                             const struct advice *piece)
{
    const struct advice *seen = advice_find(&period->passing, piece->rule);
    struct advice dated = *piece;
    if (seen) {
        dated.first_seen_ms = seen->first_seen_ms;
        dated.last_seen_ms = seen->last_seen_ms == period->last->time_ms ? 0 : seen->last_seen_ms;
        dated.detail = row_is_same(piece->culprit, seen->culprit) ? seen->detail : NULL;
    }
    advice_append(list, &dated);
}

/* Growth that began too late to show over the whole period still comes before its symptoms. */
static void set_advice(struct period *period, struct sample *totals)
{
    bool late_growth = !advice_finds_growth(&period->advice) && !period->last->deadlock_count;
    advice_clear(&totals->advice);
    if (late_growth)
        add_passing_advice(period, &totals->advice, true);
    FOR_ADVICE (piece, &period->advice) {
        if (!(piece->offers_memory && advice_finds_growth(&totals->advice)))
            add_whole_advice(period, &totals->advice, piece);
    }
    if (!late_growth)
        add_passing_advice(period, &totals->advice, true);
    add_passing_advice(period, &totals->advice, false);
}

/* Of the sites whose first figure is known, as the period's own growth. */
static void set_site_growth(const struct period *period, struct sample *totals)
{
    const struct sample *first = period->baseline->start;
    double seconds = (totals->uptime_ns - first->uptime_ns) / 1e9;
    FOR_ROWS (row, sample_rows(totals, TABLE_ALLOCATIONS)) {
        const struct row *before = rows_find(sample_rows(first, TABLE_ALLOCATIONS), row);
        if (before || sample_is_whole(first, TABLE_ALLOCATIONS))
            row_set_number(
                (struct row *)row, COL_LIVE_BYTES_PER_S,
                (row_number(row, COL_LIVE_BYTES) - fmax(row_number(before, COL_LIVE_BYTES), 0)) /
                    seconds);
    }
}

static void set_facts(const struct period *period, struct sample *totals)
{
    const struct sample *first = period->baseline->start;
    const struct row *gc = sample_row(totals, TABLE_GC);
    struct period_facts *facts = arena_array(&totals->arena, 1, sizeof *facts);
    double ns = totals->uptime_ns;
    if (!period->from_start)
        ns = isnan(ns) ? 1e6 * (double)(totals->time_ms - first->time_ms) : ns - first->uptime_ns;
    /* Where a pause stops one process among many, the program as a whole never stands still. */
    enum column_id stopped =
        row_has(gc, COL_STOPPED_NS) || period->pauses_one_heap ? COL_STOPPED_NS : COL_PAUSE_NS;
    *facts = (struct period_facts){
        .from_ms = first->time_ms,
        .duration_ns = ns,
        .timeline = period->timeline,
        .from_start = period->from_start,
        .stopped_ns = row_number(gc, stopped),
        .stopped_share = row_number(gc, table_rate_of(table_builtin(TABLE_GC), stopped))};
    totals->period = facts;
}

const struct sample *period_close(struct period *period)
{
    period->from_start |= period->last == period->baseline->start;
    struct sample *totals = period->from_start ? sample_copy(period->last)
                                               : baseline_subtract(period->baseline, period->last);
    totals->pause.elapsed_ns = NAN;
    derive_mean_rates(totals);
    set_site_growth(period, totals);
    set_host(period, totals);
    set_advice(period, totals);
    set_facts(period, totals);

    baseline_free(period->baseline);
    sample_release(period->last);
    sample_release(period->last_with_host);
    advice_clear(&period->advice);
    advice_clear(&period->passing);
    free(period);
    return totals;
}
