#include "src/advice/trail.h"

#include <stdlib.h>
#include <string.h>

struct series {
    double asked_s;
    /* For a gauge, `value` is the least since the point before. NAN where it was not seen. */
    struct {
        double value, clock_s;
    } points[TRAIL_POINTS];
    char name[];
};

void trail_clear(struct trail *trail)
{
    while (trail->series_count)
        free(trail->series[--trail->series_count]);
    *trail = (struct trail){trail->span_s, trail->warm_up_s};
}

static void remove_point(struct trail *trail, size_t point)
{
    size_t later = --trail->point_count - point;
    memmove(&trail->at_s[point], &trail->at_s[point + 1], later * sizeof *trail->at_s);
    for (size_t i = 0; i < trail->series_count; i++) {
        struct series *series = trail->series[i];
        memmove(&series->points[point], &series->points[point + 1], later * sizeof *series->points);
    }
    trail->has_origin &= point > 0;
}

static void add_point(struct trail *trail, double at_s)
{
    if (trail->point_count == TRAIL_POINTS) {
        for (size_t point = 1; point < trail->point_count - 1; point++)
            remove_point(trail, point);
        trail->spacing_s = fmin(at_s - trail->began_s, trail->span_s) / (TRAIL_POINTS - 6);
    }
    for (size_t i = 0; i < trail->series_count; i++)
        trail->series[i]->points[trail->point_count].value = NAN;
    trail->at_s[trail->point_count++] = at_s;
}

void trail_advance(struct trail *trail, const struct sample *sample, const struct sample *previous)
{
    double uptime_s = field_number(sample->data, "uptime_ns") / 1e9;
    double now_s = isnan(uptime_s) ? (double)sample->time_ms / 1e3 : uptime_s;
    if (!previous || !trail->point_count || !schema_continues(sample->schema, previous->schema) ||
        now_s < trail->at_s[trail->point_count - 1]) {
        trail_clear(trail);
        previous = NULL;
        trail->began_s = now_s;
        if ((trail->has_origin = !isnan(uptime_s)))
            add_point(trail, 0);
    }
    trail->sample = sample;
    trail->previous = previous;
    /* The first sample keeps its point, so that there is one to count from without the origin. */
    size_t count = trail->point_count;
    if (count >= 2u + trail->has_origin &&
        trail->at_s[count - 1] - trail->at_s[count - 2] < trail->spacing_s)
        trail->at_s[count - 1] = now_s;
    else
        add_point(trail, now_s);
    if (trail->has_origin && now_s - trail->began_s > trail->warm_up_s &&
        (now_s > trail->span_s || isinf(trail->span_s)))
        remove_point(trail, 0);
    while (!trail->has_origin && now_s - trail->at_s[1] >= trail->span_s && trail->point_count > 2)
        remove_point(trail, 0);
}

static struct series *find_series(struct trail *trail, enum table_id table, const json_t *row,
                                  const char *key, bool *fresh)
{
    char identity[ROW_KEY_BYTES], name[ROW_KEY_BYTES + 128];
    size_t slot = 0, stalest = 0;
    snprintf(name, sizeof name, "%c%s%s", 'a' + table, rows_key(table, row, identity), key);
    for (; slot < trail->series_count && strcmp(trail->series[slot]->name, name) != 0; slot++)
        if (trail->series[slot]->asked_s < trail->series[stalest]->asked_s)
            stalest = slot;
    if ((*fresh = slot == trail->series_count)) {
        if (slot == MAX_SERIES)
            free(trail->series[slot = stalest]);
        else
            trail->series_count++;
        trail->series[slot] = must(calloc(1, sizeof(struct series) + strlen(name) + 1));
        memcpy(trail->series[slot]->name, name, strlen(name));
        for (size_t i = 0; i < TRAIL_POINTS; i++)
            trail->series[slot]->points[i].value = NAN;
    }
    trail->series[slot]->asked_s = trail->at_s[trail->point_count - 1];
    return trail->series[slot];
}

static size_t first_known(const struct trail *trail, const struct series *series)
{
    size_t point = 0;
    while (point < trail->point_count - 1 && isnan(series->points[point].value))
        point++;
    return point;
}

/* Whether all of a row's counts have come since the previous sample, as with a new reason. */
static bool is_newborn(const struct trail *trail, enum table_id table, const json_t *row)
{
    return trail->previous && table != TABLE_GAUGES && tables[table].identity[0] &&
           json_object_get(row, tables[table].identity[0]) && !tables[table].ranked &&
           sample_is_whole(trail->previous, table) &&
           !rows_find(table, sample_table(trail->previous, table), row);
}

struct growth trail_growth(struct trail *trail, enum table_id table, const json_t *row,
                           const char *key)
{
    size_t last = trail->point_count - 1;
    double value = field_number(row, key), now_s = trail->at_s[last];
    double clock_s = sample_counted_ns(trail->sample, table, key) / 1e9;
    bool fresh;
    if (isnan(value))
        return (struct growth){NAN, NAN};
    struct series *series = find_series(trail, table, row, key, &fresh);
    clock_s = isnan(clock_s) ? now_s : clock_s;
    size_t zeros = !fresh ? 0 : is_newborn(trail, table, row) ? last : trail->has_origin;
    for (size_t i = 0; i < zeros; i++) {
        series->points[i].value = 0;
        series->points[i].clock_s = fmax(clock_s - (now_s - trail->at_s[i]), 0);
    }
    series->points[last].value = value;
    series->points[last].clock_s = clock_s;
    size_t first = first_known(trail, series);
    struct growth growth = {value - series->points[first].value,
                            clock_s - series->points[first].clock_s};
    return growth.amount >= 0 && growth.seconds > 0 ? growth : (struct growth){NAN, NAN};
}

struct trend trail_trend(struct trail *trail, enum table_id table, const json_t *row,
                         const char *key)
{
    size_t last = trail->point_count - 1;
    double value = field_number(row, key);
    bool fresh;
    if (isnan(value))
        return (struct trend){NAN, NAN, NAN};
    struct series *series = find_series(trail, table, row, key, &fresh);
    series->points[last].value = fmin(series->points[last].value, value);
    size_t first = first_known(trail, series);
    struct trend trend = {series->points[first].value, value,
                          trail->at_s[last] - trail->at_s[first]};
    double peak = trend.from, before_last_third = trend.from, deepest_fall = 0;
    for (size_t i = first + 1; i <= last; i++) {
        double low = series->points[i].value;
        trend.rises += low > peak;
        deepest_fall = fmax(deepest_fall, peak - low);
        peak = fmax(peak, low);
        if (trail->at_s[last] - trail->at_s[i] >= trend.seconds / 3)
            before_last_third = peak;
    }
    double rise = value - trend.from;
    trend.steady = rise > 0 && deepest_fall <= rise / 5 && value - before_last_third >= rise / 6;
    return trend;
}
