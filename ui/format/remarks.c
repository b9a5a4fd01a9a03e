#include "ui/format/remarks.h"

#include <stdarg.h>
#include <string.h>

#include "ui/format/figure.h"

void remarks_add(char out[static TEXT_BYTES], const char *separator, const char *format, ...)
{
    char part[TEXT_BYTES];
    size_t length = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    snprintf(out + length, TEXT_BYTES - length, "%s%s", length ? separator : "", part);
}

const char *remarks_title(const struct sample *sample, enum table_id table)
{
    const char *title = field_text(sample_about(sample, tables[table].family), "title");
    return title ? title : tables[table].title;
}

void remarks_extent(char out[static TEXT_BYTES], const struct query *query,
                    const struct sample *sample, enum table_id table, size_t shown)
{
    const json_t *about = sample_about(sample, tables[table].family);
    double population = sample_population(sample, table);
    *out = '\0';
    if (tables[table].family == TABLE_LOCKS)
        remarks_add(out, ", ", "by %s",
                    table == TABLE_LOCKS ? "instance" : tables[table].identity[0]);
    if (*query->filter) {
        double matched = fmax(field_number(sample_about(sample, table), "matched"), (double)shown);
        remarks_add(out, ", ", "%s of %s match", figure_in_full(matched).text,
                    figure_in_full(population).text);
    } else if (shown && (double)shown < population && table != TABLE_RECENT) {
        remarks_add(out, ", ", "top %zu of %s", shown, figure_in_full(population).text);
    }
    if (field_number(about, "age_ns") >= 2e9)
        remarks_add(out, ", ", "ranked %s ago", FIELD(about, "age_ns", UNIT_NS));
    if (shown && field_true(about, "lower_bound"))
        remarks_add(out, ", ", "lower bounds");
    if (field_number(about, "dropped") > 0)
        remarks_add(out, ", ", "%s not counted", FIELD(about, "dropped", UNIT_COUNT));
}

static const char *why_empty(const struct query *query, const struct sample *sample,
                             enum table_id table)
{
    if (*query->filter && sample_population(sample, table) > 0)
        return "nothing matches the filter";
    if (sample_lacks_deep(sample, table))
        return "needs deep probes";
    if (!sample_table(sample, table) && table == TABLE_LOCK_OWNERS)
        return "the agent has not sent locks by owner";
    if (!sample_table(sample, table))
        return "this runtime's agent does not report any";
    if (table == TABLE_REASONS || table == TABLE_PHASES || table == TABLE_RECENT)
        return "no collection has been seen yet";
    return tables[table].family == TABLE_LOCKS ? "no lock has been counted yet" : "none so far";
}

static bool is_shown_only(const json_t *about, const struct column *column)
{
    json_t *key;
    size_t i;
    json_array_foreach (json_object_get(about, "shown_only"), i, key)
        if (json_is_string(key) &&
            strcmp(json_string_value(key), column->of ? column->of : column->key) == 0)
            return true;
    return false;
}

void remarks_notes(char out[static TEXT_BYTES], const struct query *query,
                   const struct sample *sample, enum table_id table, size_t shown,
                   const char *deep_switch)
{
    const json_t *about = sample_about(sample, tables[table].family);
    const json_t *deep = json_object_get(sample->data, "deep");
    bool ascending;
    const struct column *sort = query_order(query, sample->schema, table, &ascending);
    *out = '\0';
    if (sort && is_shown_only(about, sort))
        remarks_add(out, "; ", "%s is read for shown rows only, so this is not the whole ranking",
                    sort->label);
    if (deep_switch && sample_lacks_deep(sample, table) && field_text(deep, "adds"))
        remarks_add(out, "; ", "%s adds %s (cost: %s)", deep_switch, field_text(deep, "adds"),
                    field_text(deep, "cost") ? field_text(deep, "cost") : "not stated");
    if (field_text(about, "note"))
        remarks_add(out, "; ", "%s", field_text(about, "note"));
    if (field_true(sample_about(sample, table), "partial"))
        remarks_add(out, "; ", "added up from the locks that the agent sent, not from all");
    if (query_is_partial(query, sample, table, shown))
        remarks_add(out, "; ", "partial: only the rows that were recorded are ranked");
    if (field_true(sample_about(sample, table), "from_first_seen"))
        remarks_add(out, "; ", "some rows count from when they were first seen");
    if (!shown && (!*out || *query->filter))
        remarks_add(out, "; ", "%s", why_empty(query, sample, table));
}

void remarks_deadlock(char out[static TEXT_BYTES], const json_t *deadlock)
{
    json_t *step;
    size_t i;
    snprintf(out, TEXT_BYTES, "deadlock:");
    json_array_foreach (json_object_get(deadlock, "cycle"), i, step) {
        const char *thread = field_text(step, "thread"), *lock = field_text(step, "waiting_on");
        remarks_add(out, i ? ", held by " : " ", "%s%s waits for %s", thread ? thread : "-",
                    i ? ", which" : "", lock ? lock : "-");
        if (field_text(step, "site"))
            remarks_add(out, " ", "at %s", field_text(step, "site"));
    }
    remarks_add(out, ", ", "held by the first");
}
