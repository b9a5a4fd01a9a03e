#include "src/advice/series.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

struct series {
    struct series_key key;
    double asked_s;
    double high, high_at_s;
    /* For a gauge, `value` is the least since the point before. NAN where it was not seen. */
    struct {
        double value, clock_s;
    } points[SERIES_POINTS];
};

void series_clear(struct series_set *set)
{
    while (set->series_count)
        free(set->series[--set->series_count]);
    *set = (struct series_set){.span_s = set->span_s, .warm_up_s = set->warm_up_s};
}

static void remove_point(struct series_set *set, size_t point)
{
    size_t later = --set->point_count - point;
    memmove(&set->at_s[point], &set->at_s[point + 1], later * sizeof *set->at_s);
    for (size_t i = 0; i < set->series_count; i++) {
        struct series *series = set->series[i];
        memmove(&series->points[point], &series->points[point + 1], later * sizeof *series->points);
    }
    set->has_origin &= point > 0;
}

static void add_point(struct series_set *set, double at_s)
{
    if (set->point_count == SERIES_POINTS) {
        for (size_t point = 1; point < set->point_count - 1; point++)
            remove_point(set, point);
        set->spacing_s = fmin(at_s - set->began_s, set->span_s) / (SERIES_POINTS - 6);
    }
    for (size_t i = 0; i < set->series_count; i++)
        set->series[i]->points[set->point_count].value = NAN;
    set->at_s[set->point_count++] = at_s;
}

void series_advance(struct series_set *set, const struct sample *sample,
                    const struct sample *previous)
{
    double uptime_s = sample->uptime_ns / 1e9;
    double now_s = isnan(uptime_s) ? (double)sample->time_ms / 1e3 : uptime_s;
    if (!set->point_count || !sample_continues(previous, sample) ||
        now_s < set->at_s[set->point_count - 1]) {
        series_clear(set);
        previous = NULL;
        set->began_s = now_s;
        if ((set->has_origin = !isnan(uptime_s)))
            add_point(set, 0);
    }
    set->sample = sample;
    set->previous = previous;
    /* The first sample keeps its point, so that there is one to count from without the origin. */
    size_t count = set->point_count;
    if (count >= 2u + set->has_origin &&
        set->at_s[count - 1] - set->at_s[count - 2] < set->spacing_s)
        set->at_s[count - 1] = now_s;
    else
        add_point(set, now_s);
    if (set->has_origin && now_s - set->began_s > set->warm_up_s &&
        (now_s > set->span_s || isinf(set->span_s)))
        remove_point(set, 0);
    while (!set->has_origin && now_s - set->at_s[1] >= set->span_s && set->point_count > 2)
        remove_point(set, 0);
}

/* When the set is full, the series that was asked about longest ago makes room. */
static struct series *add_series(struct series_set *set, struct series_key key)
{
    size_t slot = set->series_count;
    if (slot == MAX_SERIES) {
        slot = 0;
        for (size_t i = 1; i < MAX_SERIES; i++)
            if (set->series[i]->asked_s < set->series[slot]->asked_s)
                slot = i;
    } else {
        set->series[set->series_count++] = must(malloc(sizeof(struct series)));
    }
    struct series *series = set->series[slot];
    *series = (struct series){.key = key};
    for (size_t i = 0; i < SERIES_POINTS; i++)
        series->points[i].value = NAN;
    return series;
}

static bool is_same_key(struct series_key a, struct series_key b)
{
    return a.row_hash == b.row_hash && a.column == b.column && a.name == b.name;
}

static struct series *find_series(struct series_set *set, struct series_key key, bool *fresh)
{
    struct series *series = NULL;
    for (size_t i = 0; !series && i < set->series_count; i++)
        if (is_same_key(set->series[i]->key, key))
            series = set->series[i];
    if ((*fresh = !series))
        series = add_series(set, key);
    series->asked_s = set->at_s[set->point_count - 1];
    return series;
}

static size_t first_known(const struct series_set *set, const struct series *series)
{
    size_t point = 0;
    while (point < set->point_count - 1 && isnan(series->points[point].value))
        point++;
    return point;
}

/* Whether all of a row's counts have come since the previous sample, as with a new reason. */
static bool is_newborn(const struct series_set *set, const struct row *row)
{
    const struct table *table = row->table;
    return set->previous && table->id != TABLE_GAUGES && row_has(row, table->identity[0]) &&
           !table->ranked && sample_is_whole(set->previous, table->id) &&
           !rows_find(sample_rows(set->previous, table->id), row);
}

bool series_predates_watch(const struct series_set *set, double seconds)
{
    /* A watch that began within a moment of the counting has missed nothing. */
    return seconds > set->at_s[set->point_count - 1] - set->began_s + 2;
}

struct growth series_growth(struct series_set *set, const struct row *row, enum column_id column)
{
    size_t last = set->point_count - 1;
    double value = row_number(row, column), now_s = set->at_s[last];
    bool fresh;
    if (isnan(value))
        return NO_GROWTH;
    struct series *series =
        find_series(set, (struct series_key){.row_hash = row_hash(row), .column = column}, &fresh);
    double clock_s = sample_counted_ns(set->sample, row->table->id, column) / 1e9;
    clock_s = isnan(clock_s) ? now_s : clock_s;
    size_t zeros = !fresh ? 0 : is_newborn(set, row) ? last : set->has_origin;
    for (size_t i = 0; i < zeros; i++) {
        series->points[i].value = 0;
        series->points[i].clock_s = fmax(clock_s - (now_s - set->at_s[i]), 0);
    }
    series->points[last].value = value;
    series->points[last].clock_s = clock_s;
    size_t first = first_known(set, series);
    struct growth growth = {.amount = value - series->points[first].value,
                            .seconds = clock_s - series->points[first].clock_s};
    growth.predates_watch = series_predates_watch(set, growth.seconds);
    return growth.amount >= 0 && growth.seconds > 0 ? growth : NO_GROWTH;
}

double trend_rate(struct trend trend)
{
    return trend.seconds > 0 ? (trend.to - trend.from) / trend.seconds : 0;
}

struct trend series_trend(struct series_set *set, struct series_key key, double value)
{
    size_t last = set->point_count - 1;
    bool fresh;
    if (isnan(value))
        return (struct trend){0};
    struct series *series = find_series(set, key, &fresh);
    series->points[last].value = fmin(series->points[last].value, value);
    if (fresh || value > 1.1 * series->high || set->at_s[last] - series->high_at_s > set->span_s) {
        series->high = value;
        series->high_at_s = set->at_s[last];
    }
    size_t first = first_known(set, series);
    struct trend trend = {.high = series->high,
                          .high_age_s = set->at_s[last] - series->high_at_s,
                          .from = series->points[first].value,
                          .to = value,
                          .seconds = set->at_s[last] - set->at_s[first]};
    double peak = trend.from, before_last_third = trend.from, deepest_fall = 0;
    for (size_t i = first + 1; i <= last; i++) {
        double low = series->points[i].value;
        trend.rises += low > peak;
        deepest_fall = fmax(deepest_fall, peak - low);
        peak = fmax(peak, low);
        if (set->at_s[last] - set->at_s[i] >= trend.seconds / 3)
            before_last_third = peak;
    }
    double rise = value - trend.from;
    trend.steady = rise > 0 && deepest_fall <= rise / 5 && value - before_last_third >= rise / 6;
    return trend;
}
