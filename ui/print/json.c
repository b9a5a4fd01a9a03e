#include "ui/print/print.h"

/* Whatever is unknown is there as null, so that every row of a table has the same fields. */
static json_t *complete_row(const struct schema *schema, enum table_id table, json_t *row)
{
    json_t *copy = json_object();
    FOR_COLUMNS (column, schema, table) {
        json_t *value = json_object_get(row, column->key);
        json_object_set_nocheck(copy, column->key, value ? value : json_null());
    }
    json_object_update_missing(copy, row);
    json_object_del(copy, "growth");
    return copy;
}

static json_t *complete_rows(const struct schema *schema, enum table_id table, const json_t *rows)
{
    json_t *complete = json_array(), *row;
    size_t i;
    json_array_foreach (rows, i, row)
        json_array_append_new(complete, complete_row(schema, table, row));
    return complete;
}

static json_t *table_value(const struct printer *printer, const struct sample *sample,
                           enum table_id table)
{
    if (!tables[table].identity[0])
        return complete_row(sample->schema, table, sample_table(sample, table));
    json_t *rows = query_rows(printer->query, sample, table);
    json_t *complete = complete_rows(sample->schema, table, rows);
    json_decref(rows);
    return complete;
}

static void mark_if_partial(const struct printer *printer, const struct sample *sample,
                            enum table_id table, json_t *object)
{
    const char *name = tables[table].name;
    if (!query_is_partial(printer->query, sample, query_table(printer->query, table),
                          json_array_size(json_object_get(object, name))))
        return;
    json_object_set_new(object, "about", json_deep_copy(json_object_get(object, "about")));
    json_object_set_new(field_object(field_object(object, "about"), name), "partial_ranking",
                        json_true());
}

json_t *print_json_object(const struct printer *printer, const struct sample *sample)
{
    json_t *object = json_object(), *target = json_copy(sample->schema->hello);
    json_object_del(target, "glossary");
    json_object_set_new(target, "name", json_string(sample_name(sample)));
    json_object_set(object, "time", json_object_get(sample->data, "time"));
    json_object_set_new(object, "target", json_null());
    json_object_set_new(object, "uptime_ns", json_null());
    json_object_set_new(object, "final", json_false());
    json_object_update(object, sample->data);
    json_object_set_new(object, "target", target);
    for (enum table_id table = 0; table < TABLE_TARGETS; table++) {
        bool wanted =
            !printer->tables || printer->tables >> table & 1 || !tables[table].identity[0];
        if (wanted && tables[table].family == table)
            json_object_set_new(object, tables[table].name,
                                table_value(printer, sample, query_table(printer->query, table)));
        else
            json_object_del(object, tables[table].name);
        if (wanted && tables[table].family == table)
            mark_if_partial(printer, sample, table, object);
    }
    return object;
}

void print_json_line(FILE *out, const json_t *value)
{
    /* In ASCII, so that no name from the target can steer a terminal. */
    json_dumpf(value, out, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    json_t *object = print_json_object(printer, sample);
    print_json_line(printer->out, object);
    json_decref(object);
}

static void print_targets(struct printer *printer, const json_t *rows)
{
    struct schema *schema = schema_plain();
    json_t *complete = complete_rows(schema, TABLE_TARGETS, rows);
    print_json_line(printer->out, complete);
    json_decref(complete);
    schema_release(schema);
}

const struct format json_format = {"json", 100, print_sample, print_targets};
