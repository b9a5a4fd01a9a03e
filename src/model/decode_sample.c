#include "src/model/decode.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/timestamp.h"
#include "src/model/derive.h"
#include "src/model/wire.h"

static const char *keep_text(struct sample *sample, const json_t *object, const char *key)
{
    return arena_text(&sample->arena, wire_text(object, key));
}

static const struct stack *keep_stack(struct sample *sample, const json_t *object)
{
    json_t *frames = json_object_get(object, "stack"), *frame;
    size_t i;
    if (!json_array_size(frames))
        return NULL;
    struct stack *stack =
        arena_array(&sample->arena, 1, sizeof *stack + json_array_size(frames) * sizeof(char *));
    json_array_foreach (frames, i, frame)
        stack->frames[stack->depth++] =
            json_is_string(frame) ? arena_text(&sample->arena, json_string_value(frame)) : "-";
    return stack;
}

static const char *expected_type(const struct column *column)
{
    switch (column->unit) {
    case UNIT_TEXT:
        return "a string";
    case UNIT_FLAG:
        return "true or false";
    case UNIT_STACK:
        return "an array of strings";
    case UNIT_HIST:
        return "an array of at most 64 counts";
    default:
        return "a number";
    }
}

static bool read_row(struct rows *rows, const struct table *table, const json_t *object,
                     struct problem *problem)
{
    const struct column *wrong = NULL;
    if (!json_is_object(object))
        return problem_set(problem, "a row of %s that is not an object", table->name);
    struct row *row = wire_to_row(table, object, &wrong);
    row->position = (int)rows->count;
    rows_take(rows, row);
    /* An older agent may use the key of a newer column for something of its own. */
    if (wrong && !wrong->appended)
        return problem_set(problem, "%s.%.80s that is not %s", table->name, wrong->key,
                           expected_type(wrong));
    for (size_t i = 0; i < IDENTITY_COLUMNS && table->identity[i]; i++)
        if (!row_has(row, table->identity[i]))
            return problem_set(problem, "a row of %s with no %s", table->name,
                               column_key(table->identity[i]));
    return true;
}

static bool read_rows(struct rows *rows, const struct table *table, const json_t *value,
                      struct problem *problem)
{
    if (table_is_object(table))
        return read_row(rows, table, value, problem);
    if (!json_is_array(value))
        return problem_set(problem, "%s that is not an array", table->name);
    if (json_array_size(value) > MAX_ROWS)
        return problem_set(problem, "more than %d rows of %s", MAX_ROWS, table->name);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!read_row(rows, table, json_array_get(value, i), problem))
            return false;
    return true;
}

/* The note on a field, which is added if there is none. `about` has room for it. */
static struct figure_note *note_on(struct sample *sample, struct about *about, const char *key)
{
    for (size_t i = 0; i < about->figure_count; i++)
        if (strcmp(about->figures[i].key, key) == 0)
            return &about->figures[i];
    about->figures[about->figure_count] = (struct figure_note){
        .key = arena_text(&sample->arena, key), .counted_ns = NAN, .age_ns = NAN};
    return &about->figures[about->figure_count++];
}

static void read_figure_notes(struct sample *sample, struct about *about, const json_t *object)
{
    json_t *counted = json_object_get(object, "counted_by_field");
    json_t *ages = json_object_get(object, "age_by_field");
    json_t *covers = json_object_get(object, "covers");
    json_t *shown_only = json_object_get(object, "shown_only"), *value;
    size_t room = json_object_size(counted) + json_object_size(ages) + json_object_size(covers) +
                  json_array_size(shown_only);
    const char *key;
    size_t i;
    if (!room || room > 4 * MAX_TABLE_COLUMNS)
        return;
    about->figures = arena_array(&sample->arena, room, sizeof *about->figures);
    json_object_foreach (counted, key, value)
        note_on(sample, about, key)->counted_ns = wire_number(counted, key);
    json_object_foreach (ages, key, value)
        note_on(sample, about, key)->age_ns = wire_number(ages, key);
    json_object_foreach (covers, key, value)
        note_on(sample, about, key)->covers = keep_text(sample, covers, key);
    json_array_foreach (shown_only, i, value)
        if (json_is_string(value))
            note_on(sample, about, json_string_value(value))->shown_only = true;
}

static void read_about(struct sample *sample, const struct table *table, const json_t *object)
{
    const json_t *sums = json_object_get(object, "sums");
    struct about *about = &sample->tables[table->id].about;
    if (!object)
        return;
    *about = (struct about){.note = keep_text(sample, object, "note"),
                            .title = keep_text(sample, object, "title"),
                            .population = wire_number(object, "population"),
                            .matched = wire_number(object, "matched"),
                            .dropped = wire_number(object, "dropped"),
                            .counted_ns = wire_number(object, "counted_ns"),
                            .age_ns = wire_number(object, "age_ns"),
                            .confirmed_ns = wire_number(object, "confirmed_ns"),
                            .lower_bound = wire_flag(object, "lower_bound"),
                            .needs_deep = wire_flag(object, "needs_deep"),
                            .partial = wire_flag(object, "partial"),
                            .sums = json_is_object(sums) ? wire_to_row(table, sums, NULL) : NULL};
    read_figure_notes(sample, about, object);
}

static bool read_tables(struct sample *sample, const json_t *snapshot, struct problem *problem)
{
    const json_t *about = json_object_get(snapshot, "about");
    FOR_TABLES (table, sample->schema) {
        const json_t *value = json_object_get(snapshot, table->name);
        struct sample_table *own = &sample->tables[table->id];
        own->sent = value && !json_is_null(value);
        if (own->sent && !read_rows(&own->rows, table, value, problem))
            return false;
        read_about(sample, table, json_object_get(about, table->name));
    }
    return true;
}

static void read_deadlocks(struct sample *sample, const json_t *array)
{
    json_t *object, *step;
    size_t i, k;
    sample->deadlock_count = json_array_size(array);
    sample->deadlocks =
        arena_array(&sample->arena, json_array_size(array), sizeof *sample->deadlocks);
    json_array_foreach (array, i, object) {
        const json_t *cycle = json_object_get(object, "cycle");
        struct deadlock *deadlock = &sample->deadlocks[i];
        deadlock->length = json_array_size(cycle);
        deadlock->cycle = arena_array(&sample->arena, deadlock->length, sizeof *deadlock->cycle);
        json_array_foreach (cycle, k, step)
            deadlock->cycle[k] =
                (struct deadlock_step){.thread = keep_text(sample, step, "thread"),
                                       .waiting_on = keep_text(sample, step, "waiting_on"),
                                       .site = keep_text(sample, step, "site"),
                                       .stack = keep_stack(sample, step)};
    }
}

/* A lock class is named by `class` alone, an owner by `owner` alone, and others by `group`. */
static const struct table *detailed_table(const struct schema *schema, const json_t *object)
{
    const struct table *table = schema_table_named(schema, wire_text(object, "table"));
    if (table && table->id == TABLE_LOCKS && !json_object_get(object, "id"))
        return schema->tables[wire_text(object, "class") ? TABLE_LOCK_CLASSES : TABLE_LOCK_OWNERS];
    enum table_id grouping = table ? table_grouping(table->id, wire_text(object, "group")) : 0;
    return grouping ? schema->tables[grouping] : table;
}

static void read_detail(struct sample *sample, const json_t *object)
{
    const struct table *table = detailed_table(sample->schema, object);
    json_t *sites = json_object_get(object, "sites"), *site;
    size_t i;
    if (!table)
        return;
    sample->detail = (struct detail){
        .identity = wire_to_row(table, object, NULL),
        .fields = wire_to_pairs(json_object_get(object, "fields"), &sample->arena),
        .stack = keep_stack(sample, object),
        .sites = arena_array(&sample->arena, json_array_size(sites), sizeof(struct wait_site)),
        .site_count = json_array_size(sites)};
    json_array_foreach (sites, i, site)
        sample->detail.sites[i] = (struct wait_site){.site = keep_text(sample, site, "site"),
                                                     .count = wire_number(site, "count"),
                                                     .wait_ns = wire_number(site, "wait_ns")};
}

static void read_memory_ranges(struct sample *sample, const json_t *array)
{
    json_t *object;
    size_t i;
    sample->memory_ranges =
        arena_array(&sample->arena, json_array_size(array), sizeof *sample->memory_ranges);
    json_array_foreach (array, i, object) {
        const char *start = wire_text(object, "start"), *end = wire_text(object, "end");
        if (wire_text(object, "name") && start && end)
            sample->memory_ranges[sample->memory_range_count++] =
                (struct memory_range){.name = keep_text(sample, object, "name"),
                                      .start = strtoull(start, NULL, 16),
                                      .end = strtoull(end, NULL, 16)};
    }
}

static void read_the_rest(struct sample *sample, const json_t *snapshot)
{
    const json_t *deep = json_object_get(snapshot, "deep");
    const json_t *pause = json_object_get(snapshot, "pause");
    sample->uptime_ns = wire_number(snapshot, "uptime_ns");
    if (wire_text(snapshot, "name"))
        sample->name = keep_text(sample, snapshot, "name");
    sample->final = wire_flag(snapshot, "final");
    sample->deep.offered = json_is_object(deep);
    sample->deep.on = wire_flag(deep, "on");
    sample->deep.permanent = wire_flag(deep, "permanent");
    sample->deep.adds = keep_text(sample, deep, "adds");
    sample->deep.cost = keep_text(sample, deep, "cost");
    sample->pause.kind = keep_text(sample, pause, "kind");
    sample->pause.reason = keep_text(sample, pause, "reason");
    sample->pause.elapsed_ns = wire_number(pause, "elapsed_ns");
    read_deadlocks(sample, json_object_get(snapshot, "deadlocks"));
    read_detail(sample, json_object_get(snapshot, "detail"));
    read_memory_ranges(sample, json_object_get(snapshot, "memory_ranges"));
    sample->advice = wire_to_advice(json_object_get(snapshot, "advice"), sample->schema);
}

static bool read_snapshot(struct sample *sample, const json_t *snapshot, struct problem *problem)
{
    const json_t *uptime = json_object_get(snapshot, "uptime_ns");
    if (json_object_get(snapshot, "gctop") && wire_text(snapshot, "error"))
        return problem_set(problem, "refused: %.200s", wire_text(snapshot, "error"));
    if (islessgreater(wire_number(snapshot, "pid"), sample->schema->pid))
        return problem_set(problem, "changed its pid after its hello; a new process needs a new "
                                    "connection");
    if (uptime && !json_is_null(uptime) && !json_is_number(uptime))
        return problem_set(problem, "sent uptime_ns that is not a number; see gctop-protocol(7)");
    if (!read_tables(sample, snapshot, problem))
        return problem_set(problem, "sent %s; see gctop-protocol(7)", problem->text);
    read_the_rest(sample, snapshot);
    return true;
}

struct sample *decode_sample(const struct schema *schema, const char *line, size_t size,
                             const struct sample *previous, struct problem *problem)
{
    json_t *snapshot = wire_parse(line, size, problem);
    struct sample *sample = sample_new(schema, timestamp_parse(wire_text(snapshot, "time")));
    bool sound = snapshot && read_snapshot(sample, snapshot, problem);
    json_decref(snapshot);
    if (!sound) {
        sample_release(sample);
        return NULL;
    }
    sample->line = memcpy(arena_array(&sample->arena, size + 1, 1), line, size);
    sample->line_size = size;
    derive_groups(sample);
    derive_totals(sample);
    derive_rates(sample, previous);
    return sample;
}
