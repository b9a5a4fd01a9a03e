#include "src/analysis/tree_totals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"
#include "src/model/arrange.h"

enum {
    /* Up to this many, heaps are spaces or pools, which each worker has alike. */
    FEW_HEAPS = 16,
    MAX_SEEN_ROWS = 4096,
    /* Of the rows that no running process sends, the heaviest are still shown, and more are kept.
     */
    SHOWN_PAST_ROWS = 10,
    KEPT_PAST_ROWS = 1000
};

static const struct summed {
    enum table_id table;
    enum column_id weight;
    /* Its id is a number that an agent chose, so rows are matched by this and by their stack. */
    enum column_id matched_by;
    bool per_process; /* its rows are listed, not merged */
} summed_tables[] = {
    {.table = TABLE_GC},
    {.table = TABLE_GAUGES},
    {.table = TABLE_HEAPS},
    {.table = TABLE_STORES, .per_process = true},
    {.table = TABLE_REASONS, .weight = COL_COUNT},
    {.table = TABLE_PHASES, .weight = COL_TIME_NS},
    {.table = TABLE_LOCKS, .weight = COL_WAIT_NS},
    {.table = TABLE_LOCK_CLASSES, .weight = COL_WAIT_NS},
    {.table = TABLE_HOLDERS, .weight = COL_CAUSED_WAIT_NS, .matched_by = COL_LOCK},
    {.table = TABLE_THREADS, .per_process = true},
    {.table = TABLE_WAITS, .weight = COL_WAIT_NS},
    {.table = TABLE_ALLOCATIONS, .weight = COL_ALLOCATED_BYTES, .matched_by = COL_TYPE},
};

static bool is_per_process(const struct summed *summed, const struct sample *sample)
{
    return summed->per_process ||
           (summed->table == TABLE_HEAPS && sample_population(sample, TABLE_HEAPS) > FEW_HEAPS);
}

static bool is_counter(const struct row *row, const struct column *column)
{
    return column->kind == COUNTER && row_is_counting(row, column->id);
}

/* Shares and durations of several processes have no sum. */
static bool adds_up(const struct row *row)
{
    return row->table->id != TABLE_GAUGES || row_is_counting(row, COL_VALUE) ||
           !(row_text_is(row, COL_UNIT, "percent") || row_text_is(row, COL_UNIT, "ns"));
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash + 1;
}

/* A new row of the built-in table, with the identity under which this row is added up. */
static struct row *merged_identity(const struct summed *summed, const struct row *row)
{
    struct row *identity = row_new(table_builtin(summed->table));
    for (size_t i = 0; i < IDENTITY_COLUMNS && row->table->identity[i]; i++)
        row_set(identity, row->table->identity[i],
                cell_copy(row_cell(row, row->table->identity[i])));
    if (!summed->matched_by)
        return identity;
    const struct stack *stack = row_stack(row, COL_STACK);
    uint64_t hash =
        hash_text(hash_text(0, row_text(row, summed->matched_by)), row_text(row, COL_SITE));
    for (size_t i = 0; stack && i < stack->depth; i++)
        hash = hash_text(hash, stack->frames[i]);
    char id[24];
    snprintf(id, sizeof id, "%" PRIx64, hash);
    row_set_text(identity, COL_ID, id);
    return identity;
}

/* The index's row for this one, which is made if need be. */
static struct row *merged_row(struct row_index *index, const struct summed *summed,
                              const struct row *row)
{
    struct row *identity = merged_identity(summed, row);
    if (!row_index_find(index, identity))
        row_index_put(index, identity);
    struct row *merged = (struct row *)row_index_find(index, identity);
    row_release(identity);
    return merged;
}

/* How much of a counter is new. Where there is no earlier reading, all of it or none. */
static struct cell growth_of(const struct row *row, const struct row *before, enum column_id column,
                             bool is_new)
{
    struct cell now = row_cell(row, column);
    if (!row_has(before, column))
        return cell_add(now, is_new || before ? (struct cell){0} : now, -1);
    struct cell grown = cell_add(now, row_cell(before, column), -1);
    if (!cell_is_negative(grown))
        return grown;
    /* A counter that falls has started again, or has lost a part. */
    cell_free(grown);
    return cell_add(now, now, -1);
}

static void add_growth(struct row *total, const struct row *row, const struct row *before,
                       bool is_new)
{
    bool has_grown = false;
    FOR_COLUMNS (column, total->table) {
        if (is_counter(row, column)) {
            struct cell grown = growth_of(row, before, column->id, is_new);
            has_grown |= cell_number(grown) > 0;
            row_set(total, column->id, cell_add(row_cell(total, column->id), grown, 1));
            cell_free(grown);
        } else if (column->kind == PEAK && row_has(row, column->id)) {
            row_set_number(total, column->id,
                           fmax(row_number(total, column->id), row_number(row, column->id)));
        }
    }
    /* Its site and its stack are those of a process in which it is at work. */
    FOR_COLUMNS (column, total->table)
        if (column->unit < UNIT_HIST && column->id != COL_HOLDER && row_has(row, column->id) &&
            !table_is_identified_by(total->table, column->id) &&
            (has_grown || !row_has(total, column->id)))
            row_set(total, column->id, cell_copy(row_cell(row, column->id)));
}

static void add_table(struct tree_totals *totals, struct contribution *contribution,
                      const struct summed *summed, const struct sample *sample, bool from_zero)
{
    enum table_id id = summed->table;
    const struct sample *before = contribution->latest;
    const struct row *sums = sample_about(sample, id)->sums;
    if (sums && !totals->sums[id])
        totals->sums[id] = row_new(table_builtin(id));
    if (sums)
        add_growth(totals->sums[id], sums, before ? sample_about(before, id)->sums : NULL,
                   !before && from_zero);
    if (is_per_process(summed, sample))
        return;
    /* In a table that is cut, a row that is seen for the first time may be an old one. */
    bool is_new = before ? !sample_has_table(before, id) || sample_is_whole(before, id) : from_zero;
    struct row_index *seen = &contribution->seen[id];
    FOR_ROWS (row, sample_rows(sample, id)) {
        if (!adds_up(row))
            continue;
        add_growth(merged_row(&totals->rows[id], summed, row), row, row_index_find(seen, row),
                   is_new);
        row_index_put(seen, row);
    }
    if (seen->rows.count > MAX_SEEN_ROWS + sample_rows(sample, id)->count)
        row_index_drop_oldest(seen, MAX_SEEN_ROWS / 2);
}

void tree_totals_add(struct tree_totals *totals, struct contribution *contribution,
                     const struct sample *sample, bool from_zero)
{
    /* After an exec its counters are new, and all that they have counted is. */
    if (contribution->latest && !sample_continues(contribution->latest, sample)) {
        contribution_clear(contribution);
        from_zero = strcmp(sample->schema->view, "outside") != 0;
    }
    for (size_t i = 0; i < LENGTH(summed_tables); i++)
        add_table(totals, contribution, &summed_tables[i], sample, from_zero);
    sample_replace(&contribution->latest, sample);
}

static void add_gauges(struct row *total, const struct row *row)
{
    FOR_COLUMNS (column, total->table) {
        bool is_gauge =
            column->kind == GAUGE || (column->kind == COUNTER && !is_counter(row, column));
        if (is_gauge && column->unit >= UNIT_COUNT && row_has(row, column->id))
            row_set(total, column->id,
                    cell_add(row_cell(total, column->id), row_cell(row, column->id), 1));
    }
}

static void list_with_pid(struct rows *rows, const struct row *row, int pid)
{
    struct row *listed = row_new(table_builtin(row->table->id));
    FOR_COLUMNS (column, listed->table)
        if (column_is_sent(column))
            row_set(listed, column->id, cell_copy(row_cell(row, column->id)));
    char *id = must_format("%d/%s", pid, row_text(row, COL_ID));
    row_set_text(listed, COL_ID, id);
    free(id);
    /* A narrow screen drops the id, and workers name their threads alike. */
    char *name = must_format("%s [%d]", row_has(row, COL_NAME) ? row_text(row, COL_NAME) : "", pid);
    row_set_text(listed, COL_NAME, name);
    free(name);
    rows_take(rows, listed);
}

static void add_to_present(struct row_index *present, const struct row_index *totals,
                           const struct summed *summed, const struct row *row)
{
    struct row *identity = merged_identity(summed, row);
    const struct row *total = row_index_find(totals, identity);
    if (total && !row_index_find(present, identity)) {
        struct row *copy = row_copy(total);
        row_index_put(present, copy);
        row_release(copy);
    }
    if (total)
        add_gauges((struct row *)row_index_find(present, identity), row);
    row_release(identity);
}

/* Adds the heaviest rows that no running process sends, and forgets the lightest. */
static void add_past_rows(struct row_index *totals, const struct summed *summed,
                          const struct row_index *present, struct rows *shown)
{
    const struct table *table = table_builtin(summed->table);
    struct rows past = {0};
    struct row_index kept = {0};
    FOR_ROWS (row, &totals->rows)
        if (row_index_find(present, row))
            row_index_put(&kept, row);
        else
            rows_append(&past, row);
    struct rows heaviest = arrange_rows(&past, "", table_column(table, summed->weight), false);
    rows_cut(&heaviest, KEPT_PAST_ROWS);
    row_index_put_all(&kept, &heaviest);
    if (table->ranked || table->family != table->id)
        rows_cut(&heaviest, summed->weight ? SHOWN_PAST_ROWS : 0);
    FOR_ROWS (row, &heaviest)
        if (table->id != TABLE_GAUGES || row_is_counting(row, COL_VALUE))
            rows_take(shown, row_copy(row));
    row_index_clear(totals);
    *totals = kept;
    rows_clear(&heaviest);
    rows_clear(&past);
}

static void merge_about(struct about *total, const struct about *about)
{
    total->note = total->note ? total->note : about->note;
    total->title = total->title ? total->title : about->title;
    total->lower_bound |= about->lower_bound;
    total->needs_deep |= about->needs_deep;
    if (total->sums && about->sums)
        add_gauges((struct row *)total->sums, about->sums);
    if (total->figure_count < about->figure_count) {
        total->figures = about->figures;
        total->figure_count = about->figure_count;
    }
}

static void fill_table(struct tree_totals *totals, const struct summed *summed,
                       const struct contribution *const *running, size_t count,
                       struct sample_table *filled)
{
    enum table_id id = summed->table;
    struct row_index present = {0};
    double unsent = 0;
    filled->about.sums = totals->sums[id] ? row_copy(totals->sums[id]) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = running[i]->latest;
        double left_out = sample_population(sample, id) - (double)sample_rows(sample, id)->count;
        bool listed = is_per_process(summed, sample);
        filled->sent |= sample_has_table(sample, id);
        merge_about(&filled->about, sample_about(sample, id));
        /* Rows that are merged may well be the same ones in each process. */
        unsent = listed ? unsent + fmax(left_out, 0) : fmax(unsent, left_out);
        FOR_ROWS (row, sample_rows(sample, id))
            if (listed)
                list_with_pid(&filled->rows, row, running[i]->pid);
            else
                add_to_present(&present, &totals->rows[id], summed, row);
    }
    rows_extend(&filled->rows, &present.rows);
    add_past_rows(&totals->rows[id], summed, &present, &filled->rows);
    filled->sent |= filled->rows.count > 0;
    if (unsent > 0)
        filled->about.population = (double)filled->rows.count + unsent;
    row_index_clear(&present);
}

void tree_totals_fill(struct tree_totals *totals, const struct contribution *const *running,
                      size_t count, struct sample *sum)
{
    for (size_t i = 0; i < LENGTH(summed_tables); i++)
        fill_table(totals, &summed_tables[i], running, count, &sum->tables[summed_tables[i].table]);
    /* A pause in one process does not stop the others. */
    row_set((struct row *)sample_row(sum, TABLE_GC), COL_STOPPED_NS, (struct cell){0});
}

/* One with a collector says more about the service than a wrapper or a helper does. */
void tree_totals_choose_typical(const struct tree_totals *totals, const struct sample *sample,
                                const struct schema **typical)
{
    if (*typical && (!sample_row(sample, TABLE_GC) || totals->rows[TABLE_GC].rows.count))
        return;
    schema_release(*typical);
    *typical = schema_retain(sample->schema);
}

void tree_totals_prune(struct tree_totals *totals)
{
    for (size_t i = 0; i < LENGTH(summed_tables); i++) {
        struct rows shown = {0};
        add_past_rows(&totals->rows[summed_tables[i].table], &summed_tables[i],
                      &(struct row_index){0}, &shown);
        rows_clear(&shown);
    }
}

void tree_totals_clear(struct tree_totals *totals)
{
    for (size_t id = 0; id < TABLE_AGENT; id++) {
        row_index_clear(&totals->rows[id]);
        row_release(totals->sums[id]);
        totals->sums[id] = NULL;
    }
}

void contribution_clear(struct contribution *contribution)
{
    for (size_t id = 0; id < TABLE_AGENT; id++)
        row_index_clear(&contribution->seen[id]);
    sample_replace(&contribution->latest, NULL);
}
