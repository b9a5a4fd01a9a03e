#include "runtime/probe/counters/freshness.h"

#include <string.h>

#define STOPPED UINT64_MAX

static size_t find(const struct figures *figures, enum table_id table, const char *field)
{
    size_t i = 0;
    while (i < figures->count &&
           (figures->notes[i].table != table || strcmp(figures->notes[i].field, field) != 0))
        i++;
    return i;
}

static struct figure_note *find_or_add(struct figures *figures, enum table_id table,
                                       const char *field)
{
    size_t i = find(figures, table, field);
    if (i == MAX_FIGURE_NOTES)
        return NULL;
    if (i == figures->count)
        figures->notes[figures->count++] = (struct figure_note){.table = table, .field = field};
    return &figures->notes[i];
}

void figures_from(struct figures *figures, const struct freshness *source, enum table_id table,
                  const char *const *fields)
{
    for (struct figure_note *note; *fields && (note = find_or_add(figures, table, *fields));
         fields++)
        note->source = source;
}

void figures_cover(struct figures *figures, enum table_id table, const char *field,
                   const char *covers)
{
    struct figure_note *note = find_or_add(figures, table, field);
    if (note)
        note->covers = covers;
}

/* 0 while it is fresh, and STOPPED once its figures are to be left out. */
static uint64_t source_age_ns(const struct freshness *source)
{
    if (!source)
        return 0;
    uint64_t updated_ns = count_get(&source->updated_ns), age_ns = clock_now_ns() - updated_ns;
    if (!updated_ns || (source->expiry_ns && age_ns > source->expiry_ns))
        return STOPPED;
    return source->fresh_ns && age_ns > source->fresh_ns ? age_ns : 0;
}

static const struct freshness *source_of(const struct figures *figures, enum table_id table,
                                         const char *field)
{
    size_t i = figures ? find(figures, table, field) : 0;
    return figures && i < figures->count ? figures->notes[i].source : NULL;
}

bool figures_shown(const struct figures *figures, enum table_id table, const char *field)
{
    const struct freshness *source = source_of(figures, table, field);
    return source_age_ns(source ? source : source_of(figures, table, "")) != STOPPED;
}

struct table figures_filter(const struct figures *figures, enum table_id id,
                            const struct table *table)
{
    struct table filtered = *table;
    for (size_t i = 1; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        bool shown = column_is_number(column)
                         ? figures_shown(figures, id, column->key)
                         : source_age_ns(source_of(figures, id, column->key)) != STOPPED;
        filtered.omitted |= (uint32_t)!shown << i;
    }
    filtered.omits_hist |= !figures_shown(figures, id, "hist");
    return filtered;
}

uint64_t figures_table_age_ns(const struct figures *figures, enum table_id table)
{
    uint64_t age_ns = source_age_ns(source_of(figures, table, ""));
    return age_ns == STOPPED ? 0 : age_ns;
}

/* Opens the object at its first member, so that an empty one is not sent. */
static void open_once(struct json_writer *out, const char *key, bool *opened)
{
    if (!*opened)
        json_begin_object(out, key);
    *opened = true;
}

void figures_write_about(const struct figures *figures, enum table_id table,
                         struct json_writer *out)
{
    const struct figure_note *end = figures->notes + figures->count;
    bool has_ages = false, has_covers = false;
    for (const struct figure_note *note = figures->notes; note < end; note++) {
        uint64_t age_ns = note->table == table && *note->field ? source_age_ns(note->source) : 0;
        if (age_ns && age_ns != STOPPED) {
            open_once(out, "age_by_field", &has_ages);
            json_write_number(out, note->field, age_ns);
        }
    }
    if (has_ages)
        json_end_object(out);
    for (const struct figure_note *note = figures->notes; note < end; note++) {
        if (note->table == table && note->covers && figures_shown(figures, table, note->field)) {
            open_once(out, "covers", &has_covers);
            json_write_text(out, note->field, note->covers);
        }
    }
    if (has_covers)
        json_end_object(out);
}
