#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "src/advice/rules.h"

void say(struct study *study, enum part part, const char *format, ...)
{
    static const char *const keys[] = {"summary", "evidence", "meaning", "remedy"};
    const char *so_far = field_text(study->piece, keys[part]);
    va_list arguments;
    va_start(arguments, format);
    json_t *more = json_vsprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(
        study->piece, keys[part],
        json_sprintf("%s%s", so_far ? so_far : "", more ? json_string_value(more) : ""));
    json_decref(more);
}

bool study_runs(const struct study *study, const char *runtime)
{
    return field_is(study->sample->schema->hello, "runtime", runtime);
}

const char *study_setting_text(const struct study *study, const char *name)
{
    const char *text = field_text(json_object_get(study->sample->schema->hello, "settings"), name);
    return text ? text : "";
}

double study_setting(const struct study *study, const char *name)
{
    const char *text = study_setting_text(study, name);
    char *end;
    double value = strtod(text, &end);
    return end > text && value >= 0 && value < 1e19 ? value : NAN;
}

json_t *study_gauge(const struct study *study, const char *name)
{
    json_t *gauge;
    size_t i;
    json_array_foreach (sample_table(study->sample, TABLE_GAUGES), i, gauge)
        if (field_is(gauge, "name", name))
            return gauge;
    return NULL;
}

struct growth study_growth(struct study *study, enum table_id table, const json_t *row,
                           const char *key)
{
    return trail_growth(study->lately, table, row, key);
}

struct growth study_gc(struct study *study, const char *key)
{
    return study_growth(study, TABLE_GC, sample_table(study->sample, TABLE_GC), key);
}

struct growth study_gauge_growth(struct study *study, const char *name)
{
    return study_growth(study, TABLE_GAUGES, study_gauge(study, name), "value");
}

struct trend study_trend(struct study *study, enum table_id table, const json_t *row,
                         const char *key, double least_s, double least_rise)
{
    struct trend trends[] = {trail_trend(study->longer, table, row, key),
                             trail_trend(study->lately, table, row, key)};
    for (struct trend *trend = trends; trend < trends + LENGTH(trends); trend++)
        if (trend->steady && trend->seconds >= least_s && trend->rises >= fmin(least_s, 5) &&
            trend->to - trend->from >= fmax(least_rise, trend->from / 10))
            return *trend;
    return (struct trend){0};
}

struct collections study_collections(struct study *study, struct trail *trail, const char *kind,
                                     const char *reason)
{
    struct collections all = {0, NAN, NAN};
    json_t *row;
    size_t i;
    json_array_foreach (sample_table(study->sample, TABLE_REASONS), i, row) {
        if ((kind && !field_is(row, "kind", kind)) || (reason && !field_is(row, "reason", reason)))
            continue;
        struct growth count = trail_growth(trail, TABLE_REASONS, row, "count");
        struct growth time = trail_growth(trail, TABLE_REASONS, row, "time_ns");
        all.count += fmax(count.amount, 0);
        all.seconds = fmax(all.seconds, count.seconds);
        /* Timing may have begun later than counting, and then is not these collections' time. */
        if (time.seconds >= 0.9 * count.seconds)
            all.time_s = fmax(all.time_s, 0) + time.amount / 1e9;
    }
    return all;
}

struct collections study_rare_collections(struct study *study, const char *kind, const char *reason,
                                          double enough)
{
    struct collections lately = study_collections(study, study->lately, kind, reason);
    struct collections longer = study_collections(study, study->longer, kind, reason);
    return lately.count >= enough ? lately : longer;
}

void say_their_time(struct study *study, struct collections collections)
{
    if (collections.time_s > 0)
        say(study, EVIDENCE, ", taking %s (%s of the time)", SECONDS(collections.time_s),
            PERCENT(collections.time_s / collections.seconds));
}

void say_if_too_large(struct study *study, double more_bytes)
{
    const json_t *host = sample_table(study->sample, TABLE_HOST);
    double limit = field_number(host, "memory_limit_bytes");
    if (field_number(host, "memory_bytes") + more_bytes > 0.9 * limit)
        say(study, MEANING, " Raise its cgroup's memory limit of %s first: this would not fit.",
            BYTES(limit));
}

struct words study_row_name(const json_t *row)
{
    const char *name = field_text(row, "name"), *id = field_text(row, "id");
    struct words words = words_name(id, 60);
    if (name && *name && strcmp(name, id) != 0)
        snprintf(words.text, sizeof words.text, "%s (%s)", NAME(name, 40), NAME(id, 20));
    return words;
}

struct words study_short_name(const json_t *row)
{
    const char *name = field_text(row, "name");
    return words_name(name && *name ? name : field_text(row, "id"), 24);
}

json_t *study_fastest(struct study *study, enum table_id table, const char *key,
                      bool (*eligible)(const struct study *study, const json_t *row),
                      struct growth *growth)
{
    /* Only the leaders of each sample are followed, as a table may have thousands of rows. */
    enum { FOLLOWED = 6 };
    struct {
        json_t *row;
        double rate, total;
    } leaders[FOLLOWED + 1] = {0};
    json_t *row, *fastest = NULL;
    size_t i;
    char rate_key[128];
    snprintf(rate_key, sizeof rate_key, "%s_per_s", key);
    json_array_foreach (sample_table(study->sample, table), i, row) {
        double total = field_number(row, key), rate = fmax(field_number(row, rate_key), 0);
        size_t place = FOLLOWED;
        if (!(total > 0) || (eligible && !eligible(study, row)))
            continue;
        for (; place && (rate > leaders[place - 1].rate ||
                         (rate == leaders[place - 1].rate && total > leaders[place - 1].total));
             place--)
            leaders[place] = leaders[place - 1];
        leaders[place].row = row;
        leaders[place].rate = rate;
        leaders[place].total = total;
    }
    *growth = (struct growth){NAN, NAN};
    for (i = 0; i < FOLLOWED && leaders[i].row; i++) {
        struct growth its = study_growth(study, table, leaders[i].row, key);
        /* A row that has been followed for a moment must not win by that moment. */
        if (its.amount > 0 && (!fastest || its.amount / fmax(its.seconds, 3) >
                                               growth->amount / fmax(growth->seconds, 3))) {
            fastest = leaders[i].row;
            *growth = its;
        }
    }
    return fastest;
}
