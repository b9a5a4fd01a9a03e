#include "src/model/derive.h"

/* The sample is still being built, so its rows are not shared yet. */
static void set(const struct row *row, enum column_id column, double number)
{
    row_set_number((struct row *)row, column, number);
}

static struct row *group_of(struct row_index *groups, const struct table *table,
                            const struct row *lock)
{
    const char *name = row_text(lock, table->identity[0]);
    struct row *identity = row_new(table);
    row_set_text(identity, table->identity[0], name ? name : NO_OWNER);
    if (!row_index_find(groups, identity))
        row_index_put(groups, identity);
    struct row *group = (struct row *)row_index_find(groups, identity);
    row_release(identity);
    return group;
}

static void group_locks(struct sample *sample, enum table_id id)
{
    const struct table *table = sample->schema->tables[id];
    /* The second has each group with the wait of the member whose site it shows. */
    struct row_index groups = {0}, hottest = {0};
    FOR_ROWS (lock, sample_rows(sample, TABLE_LOCKS)) {
        struct row *group = group_of(&groups, table, lock), *most = group_of(&hottest, table, lock);
        double wait_ns = fmax(row_number(lock, COL_WAIT_NS), 0);
        row_add(group, lock);
        if (!row_has(lock, COL_INSTANCES))
            set(group, COL_INSTANCES, fmax(row_number(group, COL_INSTANCES), 0) + 1);
        if (id == TABLE_LOCK_CLASSES && row_has(lock, COL_KIND))
            row_set_text(group, COL_KIND, row_text(lock, COL_KIND));
        if (row_has(lock, COL_SITE) && !(wait_ns <= row_number(most, COL_WAIT_NS))) {
            set(most, COL_WAIT_NS, wait_ns);
            row_set_text(group, COL_SITE, row_text(lock, COL_SITE));
        }
    }
    sample->tables[id].sent = true;
    sample->tables[id].about.partial = !sample_is_whole(sample, TABLE_LOCKS);
    rows_extend(&sample->tables[id].rows, &groups.rows);
    row_index_clear(&groups);
    row_index_clear(&hottest);
}

static void sum_rows(struct sample *sample, enum table_id from)
{
    enum table_id family = sample->schema->tables[from]->family;
    if (sample_about(sample, family)->sums || !sample_is_whole(sample, from))
        return;
    struct row *sums = row_new(sample->schema->tables[family]);
    FOR_ROWS (row, sample_rows(sample, from))
        row_add(sums, row);
    sample->tables[family].about.sums = sums;
}

void derive_groups(struct sample *sample)
{
    bool has_locks = sample_has_table(sample, TABLE_LOCKS);
    bool has_classes = sample_has_table(sample, TABLE_LOCK_CLASSES);
    if (has_locks && !has_classes)
        group_locks(sample, TABLE_LOCK_CLASSES);
    /* An agent that groups for itself sends owners when they are wanted. */
    if (has_locks && !sample_has_table(sample, TABLE_LOCK_OWNERS) &&
        (!has_classes || sample_is_whole(sample, TABLE_LOCKS)))
        group_locks(sample, TABLE_LOCK_OWNERS);
    sum_rows(sample, TABLE_HEAPS);
    sum_rows(sample, TABLE_LOCK_CLASSES);
}

static void derive_gc(struct sample *sample)
{
    const struct row *gc = sample_row(sample, TABLE_GC);
    set(gc, COL_PAUSE_P50_NS, round(row_percentile_ns(gc, 0.5)));
    set(gc, COL_PAUSE_P99_NS, round(row_percentile_ns(gc, 0.99)));

    bool all_timed = !(sample_counted_ns(sample, TABLE_REASONS, COL_TIME_NS) <
                       0.99 * sample_counted_ns(sample, TABLE_REASONS, COL_COUNT));
    FOR_ROWS (row, sample_rows(sample, TABLE_REASONS))
        set(row, COL_MEAN_NS,
            all_timed ? round(row_number(row, COL_TIME_NS) / row_number(row, COL_COUNT)) : NAN);

    FOR_ROWS (row, sample_rows(sample, TABLE_RECENT)) {
        double ago_ns = sample->uptime_ns - row_number(row, COL_AT_NS);
        set(row, COL_AGO_NS, ago_ns < 0 ? 0 : ago_ns);
    }
}

static void derive_column(struct sample *sample, const struct table *table,
                          const struct column *column)
{
    const struct rows *rows = sample_rows(sample, table->id);
    double whole = NAN, scale = column->unit == UNIT_PERCENT ? 100 : 1;
    if (column->id == COL_DURATION_PERCENT) {
        whole = sample_counted_ns(sample, table->id, column->of);
    } else if (column->id == COL_SHARE_PERCENT) {
        whole = 0;
        FOR_ROWS (row, rows)
            whole += fmax(row_number(row, column->of), 0);
    }
    FOR_ROWS (row, rows)
        set(row, column->id,
            scale * row_number(row, column->of) /
                (column->kind == RATIO ? row_number(row, column->per) : whole));
}

/* A site may be a wrapper of the program's own, which only its caller tells apart. */
static void derive_callers(const struct rows *rows)
{
    FOR_ROWS (row, rows) {
        const struct stack *stack = row_stack(row, COL_STACK);
        for (size_t i = 1; stack && i < stack->depth && !row_has(row, COL_CALLER); i++)
            if (row_text_is(row, COL_SITE, stack->frames[i - 1]))
                row_set_text((struct row *)row, COL_CALLER, stack->frames[i]);
    }
}

void derive_totals(struct sample *sample)
{
    derive_gc(sample);
    FOR_TABLES (table, sample->schema)
        if (table_column(table, COL_CALLER))
            derive_callers(sample_rows(sample, table->id));
    FOR_TABLES (table, sample->schema)
        if (sample_rows(sample, table->id)->count)
            FOR_COLUMNS (column, table)
                if (column->kind == RATIO || (column->kind == DERIVED && column->of))
                    derive_column(sample, table, column);
}
