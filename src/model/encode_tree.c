/* The lines of the one agent that the monitor plays itself: the sum of a tree. */
#include "src/model/encode.h"

#include "src/model/wire.h"

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(object, key, wire_of_text(text));
}

static void set_number(json_t *object, const char *key, double number)
{
    if (!isnan(number))
        json_object_set_new(object, key, wire_of_number(number));
}

static void set_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

static char *dump(json_t *object)
{
    char *text = must(json_dumps(object, JSON_COMPACT));
    json_decref(object);
    return text;
}

char *encode_tree_hello(const struct schema *typical, const char *name, int pid,
                        const char *instance)
{
    /* A pause stops one member, and never all of them. */
    json_t *hello = must(
        json_pack("{si ss ss}", "gctop", PROTOCOL_VERSION, "scope", "tree", "pause_scope", "heap"));
    set_text(hello, "name", name);
    set_text(hello, "instance", instance);
    set_number(hello, "pid", pid ? (double)pid : NAN);
    if (typical) {
        set_text(hello, "runtime", typical->runtime);
        set_text(hello, "version", typical->version);
        set_text(hello, "view", typical->view);
        set_text(hello, "view_note", typical->view_note);
    }
    return dump(hello);
}

static json_t *about_of(const struct about *about)
{
    json_t *object = json_object();
    set_text(object, "note", about->note);
    set_text(object, "title", about->title);
    set_number(object, "population", about->population);
    set_flag(object, "lower_bound", about->lower_bound);
    set_flag(object, "needs_deep", about->needs_deep);
    if (about->sums)
        json_object_set_new(object, "sums", wire_of_row(about->sums));
    for (size_t i = 0; i < about->figure_count; i++) {
        const struct figure_note *note = &about->figures[i];
        if (note->covers)
            set_text(wire_object(object, "covers"), note->key, note->covers);
        if (!isnan(note->age_ns))
            set_number(wire_object(object, "age_by_field"), note->key, note->age_ns);
    }
    return object;
}

static json_t *table_of(const struct table *table, const struct rows *rows)
{
    if (table_is_object(table))
        return wire_of_row(rows_at(rows, 0));
    json_t *array = json_array();
    FOR_ROWS (row, rows)
        json_array_append_new(array, wire_of_row(row));
    return array;
}

char *encode_snapshot(const struct sample *sample)
{
    json_t *snapshot = json_object();
    set_number(snapshot, "uptime_ns", sample->uptime_ns);
    set_flag(snapshot, "final", sample->final);
    if (sample->deep.offered) {
        json_t *deep = wire_object(snapshot, "deep");
        json_object_set_new(deep, "on", json_boolean(sample->deep.on));
        set_flag(deep, "permanent", sample->deep.permanent);
        set_text(deep, "adds", sample->deep.adds);
        set_text(deep, "cost", sample->deep.cost);
    }
    FOR_TABLES (table, sample->schema) {
        const struct sample_table *own = &sample->tables[table->id];
        json_t *about = about_of(&own->about);
        if (own->sent)
            json_object_set_new(snapshot, table->name, table_of(table, &own->rows));
        if (json_object_size(about))
            json_object_set(wire_object(snapshot, "about"), table->name, about);
        json_decref(about);
    }
    return dump(snapshot);
}
