#include "runtime/probe/server/row_writer.h"

#include "runtime/probe/counters/lockstat.h"

static bool read_to_send(const struct table *table, size_t slot, struct row *row)
{
    if (!table_read(table, slot, true, row) || row->destroyed)
        return false;
    if (table->finish)
        table->finish(table->context, slot, row);
    rank_name_site(table, row);
    row->known &= ~table->omitted;
    return true;
}

static void write_stack(const struct row *row, const char *key, struct json_writer *out)
{
    json_begin_array(out, key);
    for (size_t i = 0; i < row->depth; i++)
        json_write_text(out, NULL, row->frames[i]);
    json_end_array(out);
}

static void write_cells(const struct table *table, const struct row *row, struct json_writer *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!row_has(row, i))
            continue;
        if (column->type == COLUMN_TEXT)
            json_write_text(out, column->key, row->cells[i].text);
        else if (column->type == COLUMN_STACK)
            write_stack(row, column->key, out);
        else
            json_write_number(out, column->key, row->cells[i].number);
    }
    if (row->history && !table->omits_hist)
        histogram_write(&row->history->hist, "hist", out);
}

static void write_growth(const struct ranking *ranking, size_t slot, const struct row *row,
                         struct json_writer *out)
{
    const struct table *table = ranking->table;
    json_begin_object(out, "growth");
    json_write_number(out, "window_ns", rank_window_ns(ranking));
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_COUNTER && row_has(row, i))
            json_write_number(out, table->columns[i].key, rank_growth(ranking, slot, row, i));
    json_end_object(out);
}

/* The monitor has seen a row that it asks to keep, and so needs no growth for it. */
static bool is_kept(const struct ranking *ranking, size_t slot)
{
    for (size_t i = 0; i < ranking->kept_count; i++)
        if (ranking->kept[i] == slot)
            return true;
    return false;
}

void row_writer_rows(const struct ranking *ranking, const char *name, struct json_writer *out)
{
    bool with_growth =
        ranking->chosen_count < ranking->totals.population && rank_window_ns(ranking);
    struct row row;
    json_begin_array(out, name);
    for (size_t i = 0; i < ranking->chosen_count; i++) {
        size_t slot = ranking->chosen[i];
        if (!read_to_send(ranking->table, slot, &row))
            continue;
        json_begin_object(out, NULL);
        write_cells(ranking->table, &row, out);
        if (with_growth && row.serial && !is_kept(ranking, slot))
            write_growth(ranking, slot, &row, out);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_sites(const struct table *table, const struct lock_history *history,
                        struct json_writer *out)
{
    const struct lock_site *sites[LOCK_SITES];
    size_t count = lockstat_sites(history, sites);
    json_begin_array(out, "sites");
    for (size_t i = 0; i < count; i++) {
        json_begin_object(out, NULL);
        json_write_text(out, "site", table->site_name(table->context, count_get(&sites[i]->site)));
        json_write_number(out, "count", count_get(&sites[i]->count));
        json_write_number(out, "wait_ns", count_get(&sites[i]->wait_ns));
        json_end_object(out);
    }
    json_end_array(out);
}

void row_writer_detail(const struct ranking *ranking, const char *name, struct json_writer *out)
{
    const struct table *table = ranking->table;
    struct row row;
    if (ranking->detail_slot == NO_SLOT || !read_to_send(table, ranking->detail_slot, &row))
        return;
    json_begin_object(out, "detail");
    json_write_text(out, "table", name);
    json_write_text(out, "id", ranking->detail->id);
    json_write_text(out, "class", ranking->detail->lock_class);
    json_write_text(out, "owner", ranking->detail->owner);
    if (row.history && table->site_name)
        write_sites(table, row.history, out);
    if (table->detail)
        table->detail(table->context, ranking->detail_slot, out);
    else if (row.depth)
        write_stack(&row, "stack", out);
    json_end_object(out);
}

void row_writer_totals(const struct ranking *ranking, bool with_sums, struct json_writer *out)
{
    const struct table *table = ranking->table;
    const struct table_totals *totals = &ranking->totals;
    json_write_number(out, "population", totals->population);
    if (totals->filtered)
        json_write_number(out, "matched", totals->matched);
    if (!with_sums)
        return;
    json_begin_object(out, "sums");
    for (size_t i = 0; i < table->column_count; i++)
        if (totals->known >> i & 1 && column_is_number(&table->columns[i]))
            json_write_number(out, table->columns[i].key, totals->sums[i]);
    json_end_object(out);
}
