#include "ui/screen/core/watch.h"

#include <string.h>

#include "src/model/derive.h"

enum { MAX_COLLECTIONS = 200, GONE_MS = 3000, KEPT_ROWS = 15 };

static void show(struct watch *watch, struct sample *sample)
{
    bool since = watch->baseline && baseline_applies(watch->baseline, sample);
    sample_release(watch->shown);
    watch->shown = since ? baseline_subtract(watch->baseline, sample) : sample_retain(sample);
}

static void log_collections(struct watch *watch, const struct sample *sample)
{
    json_t *log = watch->collections = watch->collections ? watch->collections : json_array(), *row;
    size_t i;
    json_array_foreach (sample_table(sample, TABLE_RECENT), i, row)
        if (!(field_number(row, "seq") <=
              field_number(json_array_get(log, json_array_size(log) - 1), "seq")))
            json_array_append(log, row);
    while (json_array_size(log) > MAX_COLLECTIONS)
        json_array_remove(log, 0);
}

/* From a cut table a row may just have slipped down, unless the agent was asked to keep it. */
static void note_deaths(struct watch *watch, const struct sample *sample, enum table_id table)
{
    json_t *now = rows_index(table, sample_table(sample, table)), *gone = json_array(), *row;
    char key[ROW_KEY_BYTES];
    size_t i;
    json_array_foreach (watch->gone[table], i, row)
        if (field_number(row, "gone_at_ms") + GONE_MS > (double)sample->time_ms &&
            !json_object_get(now, rows_key(table, row, key)))
            json_array_append(gone, row);
    bool whole = sample_is_whole(sample, table);
    json_array_foreach (sample_table(watch->latest, table), i, row) {
        if (json_object_get(now, rows_key(table, row, key)) || !sample_table(sample, table) ||
            !(whole || rows_find(table, watch->kept[table], row)) || json_array_size(gone) >= 100)
            continue;
        json_t *copy = json_copy(row);
        json_object_set_new(copy, "gone", json_true());
        field_set(copy, "gone_at_ms", (double)sample->time_ms);
        json_array_append_new(gone, copy);
    }
    json_decref(watch->gone[table]);
    watch->gone[table] = gone;
    json_decref(now);
}

/* Widths are by column number, and so of no use under another hello. */
static void start_over(struct watch *watch)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        memset(&watch->grids[table].widths, 0, sizeof watch->grids[table].widths);
    json_array_clear(watch->collections);
    baseline_free(watch->baseline);
    watch->baseline = NULL;
}

/* A key that changes the query polls at once. Rates over that moment would be noise. */
static bool comes_early(const struct watch *watch, const struct sample *sample,
                        unsigned interval_ms)
{
    return watch->earlier && interval_ms &&
           sample->time_ms - watch->latest->time_ms < interval_ms * 3 / 4 &&
           sample->time_ms - watch->earlier->time_ms < 2 * interval_ms;
}

void watch_add(struct watch *watch, struct sample *sample, unsigned interval_ms)
{
    if (!watch->history)
        watch->history = history_new(HISTORY_BYTES);
    bool continues =
        watch->latest && schema_continues(watch->latest->schema, sample->schema) &&
        !(field_number(sample->data, "uptime_ns") < field_number(watch->latest->data, "uptime_ns"));
    if (watch->latest && !continues)
        start_over(watch);
    for (enum table_id table = 0; continues && table < TABLE_COUNT; table++)
        if (tables[table].ranked && table != TABLE_WAITS)
            note_deaths(watch, sample, table);
    if (continues && comes_early(watch, sample, interval_ms)) {
        derive_rates(sample, watch->earlier);
        history_take_back(watch->history);
    } else {
        sample_release(watch->earlier);
        watch->earlier = continues ? sample_retain(watch->latest) : NULL;
    }
    history_add(watch->history, sample, watch->earlier);
    log_collections(watch, sample);
    sample_release(watch->latest);
    watch->latest = sample_retain(sample);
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
    struct sample *sample =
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

json_t *watch_collections(const struct watch *watch)
{
    const struct sample *shown = watch->shown;
    double now_ns = field_number(shown->data, "uptime_ns");
    double start_ns =
        watch->baseline ? field_number(watch->baseline->start->data, "uptime_ns") : NAN;
    json_t *rows = json_array(), *row;
    size_t i;
    json_array_foreach (watch->collections, i, row) {
        double at_ns = field_number(row, "at_ns");
        bool own =
            at_ns > now_ns && rows_find(TABLE_RECENT, sample_table(shown, TABLE_RECENT), row);
        if ((at_ns > now_ns && shown->time_ms < watch->latest->time_ms && !own) ||
            at_ns <= start_ns)
            continue;
        field_set(row, "ago_ns", at_ns > now_ns ? 0 : now_ns - at_ns);
        json_array_append(rows, row);
    }
    /* The log may have moved on since an old sample. */
    if (json_array_size(rows) < json_array_size(sample_table(shown, TABLE_RECENT))) {
        json_array_clear(rows);
        json_array_extend(rows, sample_table(shown, TABLE_RECENT));
    }
    return rows;
}

struct grid *watch_arrange(struct watch *watch, const struct query *query, enum table_id table)
{
    struct grid *grid = &watch->grids[table];
    struct layout *layout = &grid->layout;
    json_t *rows = table == TABLE_RECENT ? watch_collections(watch) : json_array();
    if (table != TABLE_RECENT)
        json_array_extend(rows, sample_table(watch->shown, table));
    if (watch->shown->time_ms == watch->latest->time_ms)
        json_array_extend(rows, watch->gone[table]);
    layout->schema = watch->shown->schema;
    layout->sort = query_order_in(query, watch->shown, table, &layout->ascending);
    grid_set_rows(
        grid, table,
        query_arrange(query, layout->schema, table, rows, layout->sort, layout->ascending));
    json_decref(rows);
    return grid;
}

void watch_keep_rows(struct watch *watch, struct query *query)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const struct grid *grid = &watch->grids[table];
        json_t *kept = NULL;
        if (tables[table].ranked && watch->latest && grid->area.height > 1) {
            kept = json_pack("[O*]", grid->selected);
            bool cut = !sample_is_whole(watch->latest, table) && !watch->paused;
            for (int i = grid->top; cut && i < grid->top + min(grid->area.height - 1, KEPT_ROWS);
                 i++)
                if (json_array_get(grid->rows, i))
                    json_array_append_new(kept,
                                          rows_identity(table, json_array_get(grid->rows, i)));
        }
        json_decref(watch->kept[table]);
        query->kept[table] = watch->kept[table] = kept;
    }
}

int64_t watch_trend(const struct watch *watch, enum table_id table, const json_t *row, size_t trend,
                    double *values, size_t count)
{
    size_t last = watch_index(watch), first = 0;
    history_trend(watch->history, last, table, row, trend, values, count);
    while (first + 1 < count && isnan(values[first]))
        first++;
    return history_time_ms(watch->history, last) -
           history_time_ms(watch->history, last - (count - 1 - first));
}

void watch_forget_history(struct watch *watch)
{
    history_free(watch->history);
    sample_release(watch->latest);
    sample_release(watch->earlier);
    json_array_clear(watch->collections);
    watch->history = NULL;
    watch->latest = watch->earlier = NULL;
    watch->paused = false;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        json_array_clear(watch->gone[table]);
}

void watch_clear(struct watch *watch)
{
    watch_forget_history(watch);
    sample_release(watch->shown);
    baseline_free(watch->baseline);
    json_decref(watch->collections);
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        json_decref(watch->gone[table]);
        json_decref(watch->kept[table]);
        grid_clear(&watch->grids[table]);
    }
    memset(watch, 0, sizeof *watch);
}
