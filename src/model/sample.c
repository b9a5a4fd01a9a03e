#include "src/model/sample.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/model/decode.h"
#include "src/model/derive.h"

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%S"
/* Advice is the monitor's word, never the target's. */
#define NO_ADVICE "[]}"

char *sample_stamp(const char *line, size_t size, int64_t time_ms, const json_t *host)
{
    /* Ours go last, where they override any of the same name. A broken line stays broken. */
    while (size && isspace((unsigned char)line[size - 1]))
        size--;
    if (!size || line[size - 1] != '}')
        return must(strndup(line, size));
    do
        size--;
    while (size && isspace((unsigned char)line[size - 1]));

    char when[32];
    struct tm parts;
    strftime(when, sizeof when, TIME_FORMAT, gmtime_r(&(time_t){time_ms / 1000}, &parts));
    char *host_text = host ? must(json_dumps(host, JSON_COMPACT)) : NULL;
    char *stamped = must_format("%.*s%s\"time\":\"%s.%03dZ\",\"host\":%s,\"advice\":" NO_ADVICE,
                                (int)size, line, size && line[size - 1] == '{' ? "" : ",", when,
                                (int)(time_ms % 1000), host_text ? host_text : "null");
    free(host_text);
    return stamped;
}

int64_t sample_parse_time_ms(const char *text)
{
    struct tm parts = {0};
    const char *rest = text ? strptime(text, TIME_FORMAT ".", &parts) : NULL;
    return rest ? timegm(&parts) * INT64_C(1000) + strtol(rest, NULL, 10) % 1000 : 0;
}

static struct sample *sample_new(struct schema *schema, json_t *data)
{
    struct sample *sample = must(malloc(sizeof *sample));
    *sample = (struct sample){1, schema_retain(schema), data,
                              sample_parse_time_ms(field_text(data, "time"))};
    return sample;
}

static bool is_advice(const json_t *advice)
{
    static const char *const keys[] = {"rule", "summary", "evidence", "meaning", "remedy"};
    for (size_t i = 0; i < json_array_size(advice) * LENGTH(keys); i++)
        if (!field_text(json_array_get(advice, i / LENGTH(keys)), keys[i % LENGTH(keys)]))
            return false;
    return json_is_array(advice);
}

struct sample *sample_parse(struct schema *schema, const char *line, size_t size,
                            struct problem *problem)
{
    json_t *data = decode_line(line, size, problem);
    if (!data || !decode_snapshot(schema, data, problem)) {
        json_decref(data);
        return NULL;
    }
    struct sample *sample = sample_new(schema, data);
    sample->line = must(strndup(line, size));
    sample->line_size = size;
    if (!is_advice(json_object_get(data, "advice")))
        json_object_set_new(data, "advice", json_array());
    derive_groups(sample);
    derive_totals(sample);
    return sample;
}

void sample_advise(struct sample *sample, json_t *advice)
{
    json_object_set_new(sample->data, "advice", advice);
    if (!json_array_size(advice))
        return;
    char *text = must(json_dumps(advice, JSON_COMPACT)), *old = sample->line;
    sample->line = must_format("%.*s%s}", (int)(sample->line_size - strlen(NO_ADVICE)), old, text);
    sample->line_size = strlen(sample->line);
    free(text);
    free(old);
}

struct sample *sample_copy(const struct sample *sample)
{
    return sample_new(sample->schema, must(json_deep_copy(sample->data)));
}

struct sample *sample_retain(struct sample *sample)
{
    if (sample)
        sample->references++;
    return sample;
}

void sample_release(struct sample *sample)
{
    if (!sample || --sample->references)
        return;
    schema_release(sample->schema);
    json_decref(sample->data);
    free(sample->line);
    free(sample);
}

json_t *sample_table(const struct sample *sample, enum table_id table)
{
    return json_object_get(sample->data, tables[table].name);
}

json_t *sample_about(const struct sample *sample, enum table_id table)
{
    return json_object_get(json_object_get(sample->data, "about"), tables[table].name);
}

double sample_sum(const struct sample *sample, enum table_id table, const char *key)
{
    return field_number(json_object_get(sample_about(sample, table), "sums"), key);
}

double sample_population(const struct sample *sample, enum table_id table)
{
    return fmax(field_number(sample_about(sample, table), "population"),
                (double)json_array_size(sample_table(sample, table)));
}

bool sample_is_whole(const struct sample *sample, enum table_id table)
{
    json_t *rows = sample_table(sample, table);
    return rows && !field_true(sample_about(sample, table), "partial") &&
           sample_population(sample, table) <= (double)json_array_size(rows);
}

double sample_counted_ns(const struct sample *sample, enum table_id table, const char *key)
{
    json_t *about = sample_about(sample, tables[table].family);
    double ns = field_number(json_object_get(about, "counted_by_field"), key);
    if (isnan(ns))
        ns = field_number(about, "counted_ns");
    return isnan(ns) ? field_number(sample->data, "uptime_ns") : ns;
}

double sample_gc_share(const struct sample *sample)
{
    const json_t *gc = sample_table(sample, TABLE_GC);
    return field_number(gc, json_object_get(gc, "time_ns") ? "time_ns_per_s" : "pause_ns_per_s");
}

const char *sample_name(const struct sample *sample)
{
    const char *name = field_text(sample->data, "name");
    return name ? name : schema_text(sample->schema, "name");
}

bool sample_lacks_deep(const struct sample *sample, enum table_id table)
{
    return field_true(sample_about(sample, tables[table].family), "needs_deep") &&
           !field_true(json_object_get(sample->data, "deep"), "on");
}

bool sample_is_final(const struct sample *sample)
{
    return field_true(sample->data, "final");
}
