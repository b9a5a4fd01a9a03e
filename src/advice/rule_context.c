#include "src/advice/rule_context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void say(struct rule_context *context, enum part part, const char *format, ...)
{
    char **parts[] = {[SUMMARY] = &context->piece.summary,
                      [EVIDENCE] = &context->piece.evidence,
                      [MEANING] = &context->piece.meaning,
                      [REMEDY] = &context->piece.remedy};
    char *so_far = *parts[part], *more;
    va_list arguments;
    va_start(arguments, format);
    must(vasprintf(&more, format, arguments) < 0 ? NULL : more);
    va_end(arguments);
    *parts[part] = must_format("%s%s", so_far ? so_far : "", more);
    free(so_far);
    free(more);
}

void blame(struct rule_context *context, const struct row *row)
{
    context->piece.culprit = row;
}

bool rule_has_fired(const struct rule_context *context, const char *rule)
{
    return advice_find(context->given, rule);
}

bool rule_memory_rises(const struct rule_context *context)
{
    return advice_finds_growth(context->given);
}

enum column_id rule_column(const struct rule_context *context, int key)
{
    return context->columns[key];
}

const struct table *rule_key_table(const struct rule_key *key, const struct schema *schema)
{
    return key->declared ? schema_table_named(schema, key->declared) : schema->tables[key->table];
}

const struct rows *rule_key_rows(const struct rule_context *context, int key)
{
    const struct table *table =
        rule_key_table(&context->runtime->keys[key], context->sample->schema);
    return rule_rows(context, table ? table->id : TABLE_NONE);
}

const struct row *rule_gauge(const struct rule_context *context, int key)
{
    return rows_with(rule_rows(context, TABLE_GAUGES), COL_NAME, context->runtime->keys[key].key);
}

const char *rule_setting_text(const struct rule_context *context, const char *name)
{
    const char *text = pairs_find(&context->sample->schema->settings, name);
    return text ? text : "";
}

double rule_setting(const struct rule_context *context, const char *name)
{
    const char *text = rule_setting_text(context, name);
    char *end;
    double value = strtod(text, &end);
    return end > text && value >= 0 && value < 1e19 ? value : NAN;
}

const struct rows *rule_rows(const struct rule_context *context, enum table_id table)
{
    return sample_rows(context->sample, table);
}

struct growth rule_growth(struct rule_context *context, const struct row *row,
                          enum column_id column)
{
    struct growth growth = series_growth(context->lately, row, column);
    context->piece.predates_watch |= growth.predates_watch;
    return growth;
}

struct growth rule_gc(struct rule_context *context, enum column_id column)
{
    return rule_growth(context, sample_row(context->sample, TABLE_GC), column);
}

struct growth rule_gauge_growth(struct rule_context *context, int key)
{
    return rule_growth(context, rule_gauge(context, key), COL_VALUE);
}

static bool is_rise(struct trend trend, double least_s, double least_rise)
{
    return trend.steady && trend.seconds >= least_s && trend.rises >= fmin(least_s, 4) &&
           trend.to - trend.from >= fmax(least_rise, trend.from / 10);
}

static struct trend trend_of(struct rule_context *context, struct series_key key, double value,
                             double least_s, double least_rise)
{
    struct trend longer = series_trend(context->longer, key, value);
    struct trend lately = series_trend(context->lately, key, value);
    if (is_rise(longer, least_s, least_rise))
        return longer;
    /* What climbs back to where it has fallen from before is a sawtooth, and not growth. */
    bool sawtooth = longer.high_age_s > lately.seconds &&
                    longer.high - lately.from >= (lately.to - lately.from) / 2;
    return is_rise(lately, least_s, least_rise) && !sawtooth ? lately : (struct trend){0};
}

struct trend rule_trend(struct rule_context *context, const struct row *row, enum column_id column,
                        double least_s, double least_rise)
{
    if (!row_has(row, column))
        return (struct trend){0};
    return trend_of(context, (struct series_key){.row_hash = row_hash(row), .column = column},
                    row_number(row, column), least_s, least_rise);
}

struct trend rule_trend_of(struct rule_context *context, const char *name, double value,
                           double least_s, double least_rise)
{
    return trend_of(context, (struct series_key){.name = name}, value, least_s, least_rise);
}

const struct row *rule_fastest(struct rule_context *context, enum table_id table,
                               enum column_id column,
                               bool (*eligible)(const struct rule_context *, const struct row *),
                               struct growth *growth)
{
    /* Only the leaders of each sample are followed, as a table may have thousands of rows. */
    enum { FOLLOWED = 6 };
    struct leader {
        const struct row *row;
        double rate, total;
    } leaders[FOLLOWED + 1] = {0};
    const struct row *fastest = NULL;
    enum column_id rate_column = table_rate_of(context->sample->schema->tables[table], column);
    FOR_ROWS (row, rule_rows(context, table)) {
        double total = row_number(row, column), rate = fmax(row_number(row, rate_column), 0);
        size_t place = FOLLOWED;
        if (!(total > 0) || (eligible && !eligible(context, row)))
            continue;
        for (; place && (rate > leaders[place - 1].rate ||
                         (rate == leaders[place - 1].rate && total > leaders[place - 1].total));
             place--)
            leaders[place] = leaders[place - 1];
        leaders[place] = (struct leader){.row = row, .rate = rate, .total = total};
    }
    *growth = NO_GROWTH;
    for (size_t i = 0; i < FOLLOWED && leaders[i].row; i++) {
        struct growth its = series_growth(context->lately, leaders[i].row, column);
        /* A row that has been followed for a moment must not win by that moment. */
        if (its.amount > 0 && (!fastest || its.amount / fmax(its.seconds, 3) >
                                               growth->amount / fmax(growth->seconds, 3))) {
            fastest = leaders[i].row;
            *growth = its;
        }
    }
    context->piece.predates_watch |= growth->predates_watch;
    return fastest;
}

struct collections rule_collections(struct rule_context *context, struct series_set *span,
                                    const char *kind, const char *reason)
{
    struct collections all = {.seconds = NAN, .time_s = NAN};
    FOR_ROWS (row, rule_rows(context, TABLE_REASONS)) {
        if ((kind && !row_text_is(row, COL_KIND, kind)) ||
            (reason && !row_text_is(row, COL_REASON, reason)))
            continue;
        struct growth count = series_growth(span, row, COL_COUNT);
        struct growth time = series_growth(span, row, COL_TIME_NS);
        all.count += fmax(count.amount, 0);
        all.seconds = fmax(all.seconds, count.seconds);
        /* Timing may have begun later than counting, and then is not these collections' time. */
        if (time.seconds >= 0.9 * count.seconds)
            all.time_s = fmax(all.time_s, 0) + time.amount / 1e9;
        context->piece.predates_watch |= count.predates_watch && span == context->lately;
    }
    return all;
}

struct collections rule_rare_collections(struct rule_context *context, const char *kind,
                                         const char *reason, double enough)
{
    struct collections lately = rule_collections(context, context->lately, kind, reason);
    struct collections longer = rule_collections(context, context->longer, kind, reason);
    if (lately.count >= enough)
        return lately;
    context->piece.predates_watch |= series_predates_watch(context->longer, longer.seconds);
    return longer;
}

void say_their_time(struct rule_context *context, struct collections collections)
{
    if (collections.time_s > 0)
        say(context, EVIDENCE, ", taking %s (%s of the time)", SECONDS(collections.time_s),
            PERCENT(collections.time_s / collections.seconds));
}

void say_if_too_large(struct rule_context *context, double more_bytes)
{
    const struct row *host = sample_row(context->sample, TABLE_HOST);
    double limit = row_number(host, COL_MEMORY_LIMIT_BYTES);
    context->piece.offers_memory = true;
    if (row_number(host, COL_MEMORY_BYTES) + more_bytes > 0.9 * limit)
        say(context, MEANING, " Raise its cgroup's memory limit of %s first: this would not fit.",
            BYTES(limit));
}

struct words rule_row_name(const struct row *row)
{
    const char *name = row_text(row, COL_NAME), *id = row_text(row, COL_ID);
    if (name && *name && !row_text_is(row, COL_ID, name))
        return words_format("%s (%s)", NAME(name, 60), NAME(id, 20));
    return words_name(id, 80);
}

struct words rule_short_name(const struct row *row)
{
    const char *name = row_text(row, COL_NAME);
    return words_name(name && *name ? name : row_text(row, COL_ID), 24);
}

bool rule_set_pauses_one_heap(const struct rule_set *runtime, const struct schema *schema)
{
    return schema->pause_scope == PAUSES_UNDECLARED ? runtime->pauses_one_heap
                                                    : schema->pause_scope == PAUSES_ONE_HEAP;
}
