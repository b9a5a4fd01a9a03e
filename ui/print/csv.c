#include <inttypes.h>
#include <string.h>

#include "src/base/timestamp.h"
#include "src/model/arrange.h"
#include "ui/format/text.h"
#include "ui/print/print.h"

static const char *escape_quote(char byte)
{
    return byte == '"' ? "\"\"" : NULL;
}

/* A spreadsheet would run a cell that starts like a formula, even after spaces. */
static bool is_formula(const char *text)
{
    char first = text[strspn(text, " ")];
    return first && strchr("=+-@", first);
}

static void put_text(FILE *out, const char *text)
{
    bool quoted = is_formula(text) || text[strcspn(text, ",;\"")];
    fputs(is_formula(text) ? "\"'" : quoted ? "\"" : "", out);
    text_put_inert(text, out, escape_quote);
    fputs(quoted ? "\"" : "", out);
}

static void put_stack(FILE *out, const struct stack *stack)
{
    fputs(stack->depth && is_formula(stack->frames[0]) ? "\"'" : "\"", out);
    for (size_t i = 0; i < stack->depth; i++) {
        fputs(i ? " < " : "", out);
        text_put_inert(stack->frames[i], out, escape_quote);
    }
    fputc('"', out);
}

/* Its counts with spaces between; of a fine one, INDEX:COUNT for those that are not 0. */
static void put_hist(FILE *out, const struct hist *hist)
{
    const char *separator = "";
    for (size_t i = 0; i < hist->count; i++) {
        if (!hist->fine)
            fprintf(out, "%s%.0f", i ? " " : "", hist->buckets[i]);
        else if (hist->buckets[i] && fprintf(out, "%s%zu:%.0f", separator, i, hist->buckets[i]))
            separator = " ";
    }
}

/* What is unknown is an empty cell. */
static void put_cell(FILE *out, struct cell cell)
{
    if (cell.type == CELL_TEXT)
        put_text(out, cell.text);
    else if (cell.type == CELL_INTEGER)
        fprintf(out, "%" PRId64, cell.integer);
    else if (cell.type == CELL_REAL)
        fprintf(out, "%.15g", cell.real);
    else if (cell.type == CELL_FLAG)
        fputs(cell.flag ? "true" : "false", out);
    else if (cell.type == CELL_STACK)
        put_stack(out, cell.stack);
    else if (cell.type == CELL_HIST)
        put_hist(out, cell.hist);
}

/* With no row, the heading. A row may be of another process, with other columns of its own. */
static void put_row(FILE *out, const struct table *table, const struct row *row)
{
    const char *separator = "";
    for (int appended = 0; appended < 2; appended++) {
        FOR_COLUMNS (column, table) {
            if (column->appended != appended)
                continue;
            const struct column *own = row ? table_column_by_key(row->table, column->key) : NULL;
            fputs(separator, out);
            separator = ",";
            if (own)
                put_cell(out, row_cell(row, own->id));
            else if (!row)
                put_text(out, column->key);
        }
    }
    fputc('\n', out);
}

static void put_origin(FILE *out, const struct sample *sample)
{
    fprintf(out, "%s,", timestamp_of(sample->time_ms).text);
    put_cell(out, cell_of_number(sample->schema->pid));
    fputc(',', out);
    put_text(out, sample->name);
    fputc(',', out);
}

static void print_advice(struct printer *printer, const struct sample *sample)
{
    if (!printer->headed) {
        printer->headed = schema_retain(sample->schema);
        fputs("time,pid,target,rule,summary,evidence,meaning,remedy\n", printer->out);
    }
    FOR_ADVICE (piece, &sample->advice) {
        const char *parts[] = {piece->rule, piece->summary, piece->evidence, piece->meaning,
                               piece->remedy};
        put_origin(printer->out, sample);
        for (size_t i = 0; i < LENGTH(parts); i++) {
            put_text(printer->out, parts[i]);
            fputc(i + 1 < LENGTH(parts) ? ',' : '\n', printer->out);
        }
    }
}

/* The first table of the chosen pane, or NULL if this runtime has no such table. */
static const struct table *chosen_table(const struct printer *printer, const struct schema *schema)
{
    FOR_TABLES (table, schema)
        if (*printer->query->pane ? print_is_chosen(printer, table) : table->id == TABLE_HEAPS)
            return query_table(printer->query, schema, table->id);
    return NULL;
}

static void print_table(struct printer *printer, const struct sample *sample)
{
    const struct table *table = chosen_table(printer, sample->schema);
    if (!table)
        return;
    if (!printer->headed) {
        printer->headed = schema_retain(sample->schema);
        fputs("time,pid,target,", printer->out);
        put_row(printer->out, table, NULL);
    }
    struct rows rows = arrange_table(printer->query, sample, table->id);
    FOR_ROWS (row, &rows) {
        put_origin(printer->out, sample);
        put_row(printer->out, chosen_table(printer, printer->headed), row);
    }
    rows_clear(&rows);
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    (print_advice_is_chosen(printer) ? print_advice : print_table)(printer, sample);
}

static void print_targets(struct printer *printer, const struct rows *rows)
{
    put_row(printer->out, table_builtin(TABLE_TARGETS), NULL);
    FOR_ROWS (row, rows)
        put_row(printer->out, table_builtin(TABLE_TARGETS), row);
}

const struct format csv_format = {
    .name = "csv", .default_limit = 100, .sample = print_sample, .targets = print_targets};
