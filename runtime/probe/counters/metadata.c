#include "runtime/probe/counters/metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int metadata_define(struct definitions *definitions, const char *name, const char *text)
{
    if (!name || !text)
        return -EINVAL;
    size_t count = definitions->count;
    for (size_t i = 0; i < count; i++)
        if (strncmp(definitions->all[i]->name, name, sizeof definitions->all[i]->name - 1) == 0)
            return -EEXIST;
    if (count == MAX_DEFINITIONS)
        return -ENOSPC;
    struct definition *definition = calloc(1, sizeof *definition);
    if (!definition)
        return -ENOMEM;
    strncat(definition->name, name, sizeof definition->name - 1);
    strncat(definition->text, text, sizeof definition->text - 1);
    definitions->all[count] = definition;
    definitions->count = count + 1;
    return 0;
}

gctop_gauge *metadata_add_gauge(struct metadata *metadata, const struct gctop_field *field)
{
    if (!field || !field->key || metadata->gauge_count == MAX_GAUGES)
        return NULL;
    gctop_gauge *gauge = &metadata->gauges[metadata->gauge_count];
    gauge->field = *field;
    count_set(&gauge->value, GCTOP_UNKNOWN);
    count_set(&gauge->limit, GCTOP_UNKNOWN);
    metadata->gauge_count++;
    return gauge;
}

void gctop_gauge_set(gctop_gauge *gauge, uint64_t value)
{
    if (gauge)
        count_set(&gauge->value, value);
}

void gctop_gauge_limit(gctop_gauge *gauge, uint64_t limit)
{
    if (gauge)
        count_set(&gauge->limit, limit);
}

struct column metadata_column(const struct gctop_field *field)
{
    static const char *const units[] = {"count", "bytes", "ns", "percent"};
    return (struct column){
        .key = field->key,
        .type = field->counter ? COLUMN_COUNTER : COLUMN_GAUGE,
        .label = field->label ? field->label : field->key,
        .unit = units[field->unit < LENGTH(units) ? field->unit : GCTOP_COUNT],
        .help = field->help,
        .priority = field->priority,
    };
}

void metadata_write_column(const struct column *column, const char *key_name,
                           struct json_writer *out)
{
    json_write_text(out, key_name, column->key);
    json_write_text(out, "label", column->label);
    json_write_text(out, "unit",
                    column->type == COLUMN_TEXT    ? "text"
                    : column->type == COLUMN_STACK ? "stack"
                                                   : column->unit);
    json_write_text(out, "type", column->type == COLUMN_COUNTER ? "counter" : NULL);
    json_write_text(out, "help", column->help);
    if (column->priority > 0)
        json_write_number(out, "priority", column->priority);
}

static void write_definitions(const struct definitions *definitions, const char *key,
                              struct json_writer *out)
{
    size_t count = definitions->count;
    if (!count)
        return;
    json_begin_object(out, key);
    for (size_t i = 0; i < count; i++)
        json_write_text(out, definitions->all[i]->name, definitions->all[i]->text);
    json_end_object(out);
}

void metadata_write_hello(const struct metadata *metadata, struct json_writer *out)
{
    write_definitions(&metadata->settings, "settings", out);
    write_definitions(&metadata->glossary, "glossary", out);
}

void metadata_write_gauges(const struct metadata *metadata, const struct figures *figures,
                           struct json_writer *out)
{
    size_t count = metadata->gauge_count;
    if (!count)
        return;
    json_begin_array(out, "gauges");
    for (const gctop_gauge *gauge = metadata->gauges; gauge < metadata->gauges + count; gauge++) {
        uint64_t value = count_get(&gauge->value), limit = count_get(&gauge->limit);
        if (value == GCTOP_UNKNOWN || !figures_shown(figures, TABLE_GAUGES, gauge->field.key))
            continue;
        struct column column = metadata_column(&gauge->field);
        json_begin_object(out, NULL);
        metadata_write_column(&column, "name", out);
        json_write_text(out, "pane", gauge->pane);
        json_write_number(out, "value", value);
        if (limit != GCTOP_UNKNOWN)
            json_write_number(out, "limit", limit);
        json_end_object(out);
    }
    json_end_array(out);
}

void metadata_free(struct metadata *metadata)
{
    while (metadata->settings.count)
        free(metadata->settings.all[--metadata->settings.count]);
    while (metadata->glossary.count)
        free(metadata->glossary.all[--metadata->glossary.count]);
}
