#include "src/model/wire.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/timestamp.h"

json_t *wire_of_number(double number)
{
    return wire_of_cell(cell_of_number(number));
}

json_t *wire_of_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (value)
        return value;
    char *ascii = must(strdup(text));
    for (char *at = ascii; *at; at++)
        *at = *at & 0x80 ? '?' : *at;
    value = json_string(ascii);
    free(ascii);
    return value;
}

static json_t *of_hist(const struct hist *hist)
{
    json_t *array = json_array();
    for (size_t i = 0; i < hist->count; i++) {
        if (!hist->fine)
            json_array_append_new(array, wire_of_number(hist->buckets[i]));
        else if (hist->buckets[i])
            json_array_append_new(array,
                                  json_pack("[io]", (int)i, wire_of_number(hist->buckets[i])));
    }
    return array;
}

static json_t *of_stack(const struct stack *stack)
{
    json_t *array = json_array();
    for (size_t i = 0; i < stack->depth; i++)
        json_array_append_new(array, wire_of_text(stack->frames[i]));
    return array;
}

json_t *wire_of_cell(struct cell cell)
{
    switch (cell.type) {
    case CELL_INTEGER:
        return json_integer(cell.integer);
    case CELL_REAL:
        return json_real(cell.real);
    case CELL_FLAG:
        return json_boolean(cell.flag);
    case CELL_TEXT:
        return wire_of_text(cell.text);
    case CELL_HIST:
        return of_hist(cell.hist);
    case CELL_STACK:
        return of_stack(cell.stack);
    default:
        return json_null();
    }
}

json_t *wire_of_row(const struct row *row)
{
    if (!row)
        return json_null();
    json_t *object = json_object();
    FOR_COLUMNS (column, row->table)
        if (row_has(row, column->id))
            json_object_set_new_nocheck(object, column->key,
                                        wire_of_cell(row_cell(row, column->id)));
    return object;
}

static json_t *of_table(const struct table *table)
{
    bool grouped = table->family != table->id;
    return must(json_pack("{ss ss*}", "table",
                          grouped ? table_builtin(table->family)->name : table->name, "group",
                          grouped ? table->grouping : NULL));
}

static void add_row(json_t *object, const struct row *row)
{
    json_t *cells = wire_of_row(row);
    json_object_update(object, cells);
    json_decref(cells);
}

json_t *wire_of_named_row(const struct row *row)
{
    json_t *object = of_table(row->table);
    add_row(object, row);
    return object;
}

static json_t *of_selection(const struct selection *selection)
{
    json_t *object = of_table(selection->table), *keep = json_array();
    if (selection->keep)
        FOR_ROWS (row, selection->keep)
            json_array_append_new(keep, wire_of_row(row));
    json_object_update_new(object,
                           json_pack("{ss ss* ss* sI so* so* sO*}", "sort", selection->sort->key,
                                     "by", selection->by_growth ? "growth" : NULL, "per",
                                     selection->per ? selection->per->key : NULL, "limit",
                                     (json_int_t)selection->limit, "ascending",
                                     selection->ascending ? json_true() : NULL, "filter",
                                     selection->filter ? wire_of_text(selection->filter) : NULL,
                                     "keep", json_array_size(keep) ? keep : NULL));
    add_row(object, selection->within);
    json_decref(keep);
    return object;
}

json_t *wire_of_selections(const struct selections *selections)
{
    json_t *array = json_array();
    for (size_t i = 0; i < selections->count; i++)
        json_array_append_new(array, of_selection(&selections->at[i]));
    return array;
}

static json_t *of_time(int64_t time_ms)
{
    return time_ms ? json_string(timestamp_of(time_ms).text) : NULL;
}

static json_t *of_culprit_detail(const struct culprit_detail *detail)
{
    json_t *fields = json_object();
    for (size_t i = 0; i < detail->fields.count; i++)
        json_object_set_new(fields, detail->fields.at[i].name,
                            wire_of_text(detail->fields.at[i].value));
    return json_pack("{so? so so}", "time", of_time(detail->time_ms), "stack",
                     wire_of_cell(detail->stack), "fields", fields);
}

static void set_if(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

json_t *wire_of_piece(const struct advice *piece)
{
    json_t *culprit = piece->culprit ? of_table(piece->culprit->table) : NULL;
    if (culprit)
        json_object_set_new(culprit, "row", wire_of_row(piece->culprit));
    if (culprit && piece->detail)
        json_object_set_new(culprit, "detail", of_culprit_detail(piece->detail));
    /* "rule" comes first: recordings are skimmed for it. */
    json_t *object = must(json_pack(
        "{so so so so so so* so* so*}", "rule", wire_of_text(piece->rule), "summary",
        wire_of_text(piece->summary), "evidence", wire_of_text(piece->evidence), "meaning",
        wire_of_text(piece->meaning), "remedy", wire_of_text(piece->remedy), "culprit", culprit,
        "first_seen", of_time(piece->first_seen_ms), "last_seen", of_time(piece->last_seen_ms)));
    set_if(object, "predates_watch", piece->predates_watch);
    set_if(object, "provisional", piece->provisional);
    set_if(object, "finds_growth", piece->finds_growth);
    set_if(object, "offers_memory", piece->offers_memory);
    return object;
}

json_t *wire_of_advice(const struct advice_list *advice)
{
    json_t *array = json_array();
    FOR_ADVICE (piece, advice)
        json_array_append_new(array, wire_of_piece(piece));
    return array;
}
