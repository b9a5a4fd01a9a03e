/*
 * Stacks for flame-graph tools: "outer;inner WEIGHT". Those tools add up equal lines, so each
 * sample prints only what a counter has gained since the one before.
 */
#include <stdlib.h>

#include "src/model/arrange.h"
#include "ui/format/text.h"
#include "ui/print/print.h"

/* The rows that were printed last for one process. */
struct folded {
    struct folded *next;
    const struct schema *schema;
    struct row_index rows;
};

static struct row_index *printed_rows(struct printer *printer, const struct schema *schema)
{
    struct folded *folded = printer->folded;
    while (folded && !schema_is_same_run(folded->schema, schema))
        folded = folded->next;
    if (!folded) {
        folded = must(malloc(sizeof *folded));
        *folded = (struct folded){.next = printer->folded, .schema = schema_retain(schema)};
        printer->folded = folded;
    }
    return &folded->rows;
}

void print_forget_folded(struct printer *printer)
{
    for (struct folded *folded; (folded = printer->folded); free(folded)) {
        printer->folded = folded->next;
        schema_release(folded->schema);
        row_index_clear(&folded->rows);
    }
}

/* The figure that --sort names, or else the table's first counter. */
static const struct column *weight_column(const struct query *query, const struct table *table)
{
    const struct column *chosen = query_chosen_order(query, table);
    if (chosen && chosen->unit >= UNIT_COUNT &&
        column_is_sent(table_column(table, column_basis(chosen))))
        return table_column(table, column_basis(chosen));
    FOR_COLUMNS (column, table)
        if (column->kind == COUNTER && column->unit >= UNIT_COUNT)
            return column;
    return NULL;
}

static const char *escape_separator(char byte)
{
    return byte == ';' ? "," : NULL;
}

static void put_stack(FILE *out, const struct row *row, double weight)
{
    static const enum column_id leaves[] = {COL_LOCK, COL_TYPE, COL_WAITING_ON};
    const struct stack *stack = row_stack(row, COL_STACK);
    if (!stack || !stack->depth)
        text_put_inert(row_text(row, row_has(row, COL_SITE) ? COL_SITE : COL_ID), out,
                       escape_separator);
    for (size_t i = stack ? stack->depth : 0; i--;) {
        text_put_inert(stack->frames[i], out, escape_separator);
        fputs(i ? ";" : "", out);
    }
    for (size_t i = 0; i < LENGTH(leaves); i++) {
        if (!row_text(row, leaves[i]))
            continue;
        fputs(";[", out);
        text_put_inert(row_text(row, leaves[i]), out, escape_separator);
        fputc(']', out);
    }
    fprintf(out, " %.0f\n", weight);
}

static void print_table(struct printer *printer, const struct sample *sample,
                        const struct table *table)
{
    const struct column *column = weight_column(printer->query, table);
    struct row_index *printed = printed_rows(printer, sample->schema);
    struct rows rows = arrange_table(printer->query, sample, table->id);
    for (size_t i = 0; column && i < rows.count; i++) {
        const struct row *row = rows.at[i];
        double before = row_number(row_index_find(printed, row), column->id);
        double weight = row_number(row, column->id);
        if (column->kind == COUNTER && before <= weight)
            weight -= before;
        /* Times are in microseconds. */
        weight = round(column->unit == UNIT_NS ? weight / 1e3 : weight);
        if (weight > 0)
            put_stack(printer->out, row, weight);
        row_index_put(printed, row);
    }
    rows_clear(&rows);
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    FOR_TABLES (table, sample->schema)
        if (print_is_chosen(printer, table) && table_column(table, COL_STACK))
            print_table(printer, sample, table);
}

const struct format folded_format = {
    .name = "folded", .default_limit = 1000, .sample = print_sample};
