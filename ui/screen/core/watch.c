#include "ui/screen/core/watch.h"

#include <string.h>

#include "src/model/derive.h"

enum { MAX_COLLECTIONS = 200, GONE_MS = 3000, KEPT_ROWS = 15 };

static void show(struct watch *watch, const struct sample *sample)
{
    bool since = watch->baseline && sample_continues(watch->baseline->start, sample);
    sample_release(watch->shown);
    watch->shown = since ? baseline_subtract(watch->baseline, sample) : sample_retain(sample);
    watch->from_baseline = since;
}

static void log_collections(struct watch *watch, const struct sample *sample)
{
    struct rows *log = &watch->collections;
    FOR_ROWS (row, sample_rows(sample, TABLE_RECENT))
        if (!(row_number(row, COL_SEQ) <= row_number(rows_last(log), COL_SEQ)))
            rows_append(log, row);
    while (log->count > MAX_COLLECTIONS)
        rows_remove(log, 0);
}

static void add_gone(struct gone_rows *gone, const struct row *row, int64_t since_ms)
{
    if (gone->rows.count == MAX_GONE_ROWS)
        return;
    gone->since_ms[gone->rows.count] = since_ms;
    rows_append(&gone->rows, row);
}

/* From a cut table a row may just have slipped down, unless the agent was asked to keep it. */
static void note_deaths(struct watch *watch, const struct sample *sample, enum table_id table)
{
    struct gone_rows before = watch->gone[table], *gone = &watch->gone[table];
    struct row_index now = {0};
    bool whole = sample_is_whole(sample, table);
    row_index_put_all(&now, sample_rows(sample, table));
    gone->rows = (struct rows){0};
    for (size_t i = 0; i < before.rows.count; i++)
        if (before.since_ms[i] + GONE_MS > sample->time_ms &&
            !row_index_find(&now, before.rows.at[i]))
            add_gone(gone, before.rows.at[i], before.since_ms[i]);
    FOR_ROWS (row, sample_rows(watch->latest, table))
        if (sample_has_table(sample, table) && !row_index_find(&now, row) &&
            (whole || rows_find(&watch->kept[table], row)))
            add_gone(gone, row, sample->time_ms);
    rows_clear(&before.rows);
    row_index_clear(&now);
}

/* Widths are by column number, and so of no use under another hello. */
static void start_over(struct watch *watch)
{
    for (size_t table = 0; table < MAX_TABLES; table++) {
        watch->grids[table].widths = (struct layout_widths){0};
        rows_clear(&watch->gone[table].rows);
    }
    rows_clear(&watch->collections);
    baseline_free(watch->baseline);
    watch->baseline = NULL;
}

/* A key that changes the query polls at once. Rates over that moment would be noise. */
static bool comes_early(const struct watch *watch, const struct sample *sample,
                        unsigned interval_ms)
{
    return watch->latest && watch->earlier && interval_ms &&
           sample->time_ms - watch->latest->time_ms < interval_ms * 3 / 4 &&
           sample->time_ms - watch->earlier->time_ms < 2 * interval_ms;
}

static void note_new_advice(struct watch *watch)
{
    uint64_t number = history_number(watch->history, history_count(watch->history) - 1);
    uint64_t *moments = watch->advice_moments;
    size_t *count = &watch->advice_moment_count;
    bool is_new = false;
    FOR_ADVICE (piece, &watch->latest->advice)
        is_new |= !watch->earlier || !advice_find(&watch->earlier->advice, piece->rule);
    if (!is_new || (*count && moments[*count - 1] == number))
        return;
    if (*count == MAX_ADVICE_MOMENTS)
        memmove(moments, moments + 1, --*count * sizeof *moments);
    moments[(*count)++] = number;
}

void watch_add(struct watch *watch, const struct sample *sample, unsigned interval_ms)
{
    if (!watch->history)
        watch->history = history_new(HISTORY_BYTES);
    bool continues = sample_continues(watch->latest, sample);
    if (watch->latest && !continues)
        start_over(watch);
    FOR_TABLES (table, sample->schema)
        if (continues && table->ranked && table->id != TABLE_WAITS)
            note_deaths(watch, sample, table->id);
    if (continues && comes_early(watch, sample, interval_ms)) {
        struct sample *over_longer = sample_copy(sample);
        derive_rates(over_longer, watch->earlier);
        history_take_back(watch->history);
        sample_replace(&watch->latest, over_longer);
        sample_release(over_longer);
    } else {
        sample_replace(&watch->earlier, continues ? watch->latest : NULL);
        sample_replace(&watch->latest, sample);
    }
    history_add(watch->history, watch->latest, watch->earlier);
    note_new_advice(watch);
    log_collections(watch, sample);
    if (!watch->paused)
        watch_resume(watch);
    else if (watch->baseline)
        baseline_notice(watch->baseline, sample);
}

size_t watch_index(const struct watch *watch)
{
    return history_index(watch->history, watch->number);
}

void watch_show(struct watch *watch, size_t index)
{
    bool is_latest = index == history_count(watch->history) - 1;
    const struct sample *sample =
        is_latest ? sample_retain(watch->latest) : history_sample(watch->history, index);
    watch->paused = true;
    watch->number = history_number(watch->history, index);
    show(watch, sample);
    sample_release(sample);
}

void watch_resume(struct watch *watch)
{
    watch_show(watch, history_count(watch->history) - 1);
    watch->paused = false;
}

void watch_toggle_baseline(struct watch *watch)
{
    bool paused = watch->paused;
    struct baseline *old = watch->baseline;
    watch->baseline = NULL;
    baseline_free(old);
    watch_show(watch, watch_index(watch));
    if (!old) {
        watch->baseline = baseline_new(watch->shown);
        watch_show(watch, watch_index(watch));
    }
    watch->paused = paused;
}

struct rows watch_collections(const struct watch *watch)
{
    const struct sample *shown = watch->shown;
    const struct rows *own = sample_rows(shown, TABLE_RECENT);
    double now_ns = shown->uptime_ns,
           start_ns = watch->baseline ? watch->baseline->start->uptime_ns : NAN;
    struct rows rows = {0};
    FOR_ROWS (row, &watch->collections) {
        double at_ns = row_number(row, COL_AT_NS);
        bool later =
            at_ns > now_ns && shown->time_ms < watch->latest->time_ms && !rows_find(own, row);
        if (later || at_ns <= start_ns)
            continue;
        struct row *copy = row_copy(row);
        row_set_number(copy, COL_AGO_NS, at_ns > now_ns ? 0 : now_ns - at_ns);
        rows_take(&rows, copy);
    }
    /* The log may have moved on since an old sample. */
    if (rows.count < own->count) {
        rows_clear(&rows);
        rows_extend(&rows, own);
    }
    return rows;
}

void watch_keep_rows(struct watch *watch, struct query *query)
{
    for (size_t table = 0; table < MAX_TABLES; table++) {
        const struct grid *grid = &watch->grids[table];
        struct rows *kept = &watch->kept[table];
        rows_clear(kept);
        query->kept[table] = kept;
        if (!watch->latest || grid->area.height <= 1 || !grid->layout.table->ranked)
            continue;
        if (grid->selected)
            rows_append(kept, grid->selected);
        bool cut = !sample_is_whole(watch->latest, table) && !watch->paused;
        int end = min(grid->top + min(grid->area.height - 1, KEPT_ROWS), grid_count(grid));
        for (int i = grid->top; cut && i < end; i++)
            rows_take(kept, row_identity(grid->rows.at[i]));
    }
}

static int64_t span_ms(const struct watch *watch, const double *values, size_t count)
{
    size_t last = watch_index(watch), first = 0;
    while (first + 1 < count && isnan(values[first]))
        first++;
    return history_time_ms(watch->history, last) -
           history_time_ms(watch->history, last - (count - 1 - first));
}

int64_t watch_overall_trend(const struct watch *watch, enum overall_trend trend, double *values,
                            size_t count)
{
    history_overall_trend(watch->history, watch_index(watch), trend, values, count);
    return span_ms(watch, values, count);
}

int64_t watch_row_trend(const struct watch *watch, const struct row *row, size_t trend,
                        double *values, size_t count)
{
    history_row_trend(watch->history, watch_index(watch), row, trend, values, count);
    return span_ms(watch, values, count);
}

void watch_forget_history(struct watch *watch)
{
    history_free(watch->history);
    sample_release(watch->latest);
    sample_release(watch->earlier);
    rows_clear(&watch->collections);
    watch->history = NULL;
    watch->advice_moment_count = 0;
    watch->latest = watch->earlier = NULL;
    watch->paused = false;
    for (size_t table = 0; table < MAX_TABLES; table++)
        rows_clear(&watch->gone[table].rows);
}

void watch_clear(struct watch *watch)
{
    watch_forget_history(watch);
    sample_release(watch->shown);
    baseline_free(watch->baseline);
    for (size_t table = 0; table < MAX_TABLES; table++) {
        rows_clear(&watch->kept[table]);
        grid_clear(&watch->grids[table]);
    }
    memset(watch, 0, sizeof *watch);
}
