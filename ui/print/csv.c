#include <string.h>

#include "ui/print/print.h"

static void put_text(FILE *out, const char *text)
{
    /* A spreadsheet would run a cell that starts like a formula, even after spaces. */
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@", first);
    bool quoted = formula || text[strcspn(text, ",;\"")];
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        if (*at == '"')
            fputc('"', out);
        fputc(*at < ' ' || *at == 0x7f || c1 ? '?' : *at, out);
        at += c1;
    }
    fputs(quoted ? "\"" : "", out);
}

/* What is unknown is an empty cell. A histogram is its counts with spaces between. */
static void put_value(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        put_text(out, json_string_value(value));
    else if (json_is_number(value) || json_is_boolean(value))
        json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    for (size_t i = 0; i < json_array_size(value); i++)
        fprintf(out, "%s%.0f", i ? " " : "", json_number_value(json_array_get(value, i)));
}

/* With no row, the heading. */
static void put_row(FILE *out, const struct schema *schema, enum table_id table, const json_t *row)
{
    const char *separator = "";
    FOR_COLUMNS (column, schema, table) {
        fputs(separator, out);
        separator = ",";
        if (row)
            put_value(out, json_object_get(row, column->key));
        else
            put_text(out, column->key);
    }
    fputc('\n', out);
}

static void put_origin(FILE *out, const struct sample *sample)
{
    put_value(out, json_object_get(sample->data, "time"));
    fputc(',', out);
    put_value(out, json_object_get(sample->schema->hello, "pid"));
    fputc(',', out);
    put_text(out, sample_name(sample));
    fputc(',', out);
}

static void print_advice(struct printer *printer, const struct sample *sample)
{
    static const char *const keys[] = {"rule", "summary", "evidence", "meaning", "remedy"};
    json_t *piece;
    size_t i;
    if (!printer->headed) {
        printer->headed = schema_retain(sample->schema);
        fputs("time,pid,target,rule,summary,evidence,meaning,remedy\n", printer->out);
    }
    json_array_foreach (json_object_get(sample->data, "advice"), i, piece) {
        put_origin(printer->out, sample);
        for (size_t k = 0; k < LENGTH(keys); k++) {
            put_text(printer->out, field_text(piece, keys[k]));
            fputc(k + 1 < LENGTH(keys) ? ',' : '\n', printer->out);
        }
    }
}

static void print_table(struct printer *printer, const struct sample *sample)
{
    FILE *out = printer->out;
    enum table_id table =
        query_table(printer->query, printer->tables ? __builtin_ctz(printer->tables) : TABLE_HEAPS);
    if (!printer->headed) {
        printer->headed = schema_retain(sample->schema);
        fputs("time,pid,target,", out);
        put_row(out, printer->headed, table, NULL);
    }
    json_t *rows = tables[table].identity[0] ? query_rows(printer->query, sample, table)
                                             : json_pack("[O*]", sample_table(sample, table));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        put_origin(out, sample);
        put_row(out, printer->headed, table, json_array_get(rows, i));
    }
    json_decref(rows);
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    (printer->tables == PRINT_ADVICE ? print_advice : print_table)(printer, sample);
}

static void print_targets(struct printer *printer, const json_t *rows)
{
    struct schema *schema = schema_plain();
    put_row(printer->out, schema, TABLE_TARGETS, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        put_row(printer->out, schema, TABLE_TARGETS, json_array_get(rows, i));
    schema_release(schema);
}

const struct format csv_format = {"csv", 100, print_sample, print_targets};
