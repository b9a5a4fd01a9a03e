#include "runtime/probe/facts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int facts_define(struct definitions *definitions, const char *name, const char *text)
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

gctop_gauge *facts_add_gauge(struct facts *facts, const struct gctop_field *field)
{
    if (!field || !field->key || facts->gauge_count == MAX_GAUGES)
        return NULL;
    gctop_gauge *gauge = &facts->gauges[facts->gauge_count];
    gauge->field = *field;
    count_set(&gauge->value, GCTOP_UNKNOWN);
    count_set(&gauge->limit, GCTOP_UNKNOWN);
    facts->gauge_count++;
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

struct column facts_column(const struct gctop_field *field)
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

void facts_write_column(const struct column *column, const char *key_name, struct out *out)
{
    out_text(out, key_name, column->key);
    out_text(out, "label", column->label);
    out_text(out, "unit", column->type == COLUMN_TEXT ? "text" : column->unit);
    out_text(out, "type", column->type == COLUMN_COUNTER ? "counter" : NULL);
    out_text(out, "help", column->help);
    if (column->priority > 0)
        out_number(out, "priority", column->priority);
}

static void write_definitions(const struct definitions *definitions, const char *key,
                              struct out *out)
{
    size_t count = definitions->count;
    if (!count)
        return;
    out_object(out, key);
    for (size_t i = 0; i < count; i++)
        out_text(out, definitions->all[i]->name, definitions->all[i]->text);
    out_object_end(out);
}

void facts_write_hello(const struct facts *facts, struct out *out)
{
    write_definitions(&facts->settings, "settings", out);
    write_definitions(&facts->glossary, "glossary", out);
}

void facts_write_gauges(const struct facts *facts, struct out *out)
{
    size_t count = facts->gauge_count;
    if (!count)
        return;
    out_array(out, "gauges");
    for (const gctop_gauge *gauge = facts->gauges; gauge < facts->gauges + count; gauge++) {
        uint64_t value = count_get(&gauge->value), limit = count_get(&gauge->limit);
        if (value == GCTOP_UNKNOWN)
            continue;
        struct column column = facts_column(&gauge->field);
        out_object(out, NULL);
        facts_write_column(&column, "name", out);
        out_number(out, "value", value);
        if (limit != GCTOP_UNKNOWN)
            out_number(out, "limit", limit);
        out_object_end(out);
    }
    out_array_end(out);
}

void facts_free(struct facts *facts)
{
    while (facts->settings.count)
        free(facts->settings.all[--facts->settings.count]);
    while (facts->glossary.count)
        free(facts->glossary.all[--facts->glossary.count]);
}
