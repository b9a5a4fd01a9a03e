#include "ui/screen/panes/lock_detail.h"

#include <string.h>

#include "src/model/derive.h"
#include "ui/format/figure.h"
#include "ui/format/name.h"
#include "ui/screen/widgets/graph.h"

/* An agent that sends no lock identity names the lock as "CLASS" or "CLASS ID". */
static bool is_about(const struct row *row, const struct row *lock)
{
    const char *lock_class = row_text(lock, COL_CLASS), *id = row_text(lock, COL_ID);
    const char *name = row_text(row, row_has(row, COL_LOCK) ? COL_LOCK : COL_WAITING_ON);
    if (!lock_class)
        return false;
    if (row_has(row, COL_LOCK_CLASS))
        return row_text_is(row, COL_LOCK_CLASS, lock_class) &&
               (!id || !row_has(row, COL_LOCK_ID) || row_text_is(row, COL_LOCK_ID, id));
    size_t length = strlen(lock_class);
    if (!name || strncmp(name, lock_class, length) != 0)
        return false;
    return !name[length] || (name[length] == ' ' && (!id || strcmp(name + length + 1, id) == 0));
}

static struct rows rows_about(const struct subject *subject, enum table_id table)
{
    struct rows rows = {0};
    FOR_ROWS (row, sample_rows(subject->sample, table))
        if (is_about(row, subject->row))
            rows_append(&rows, row);
    return rows;
}

/* Of the rows that have a stack, the one with the most in a column. */
static const struct row *top_with_stack(const struct rows *rows, enum column_id column)
{
    const struct row *top = NULL;
    FOR_ROWS (row, rows)
        if (row_stack(row, COL_STACK) &&
            (!top || row_number(row, column) > row_number(top, column)))
            top = row;
    return top;
}

static void write_holders(const struct subject *subject, struct page *page)
{
    struct rows holders = rows_about(subject, TABLE_HOLDERS);
    const struct row *top = top_with_stack(&holders, COL_CAUSED_WAIT_NS);
    char remark[64];
    if (top) {
        snprintf(remark, sizeof remark, "made others wait for %s", FIELD(top, COL_CAUSED_WAIT_NS));
        page_heading(page, "Held by", remark);
        page_stack(page, row_stack(top, COL_STACK), row_text(top, COL_SITE));
    }
    detail_write_list(subject, page, "Who makes the others wait", TABLE_HOLDERS, holders);
}

static void write_waiters(const struct subject *subject, struct page *page)
{
    struct rows waits = rows_about(subject, TABLE_WAITS);
    const struct row *top = top_with_stack(&waits, COL_THREADS);
    detail_write_list(subject, page, "Waiting for it now", TABLE_THREADS,
                      rows_about(subject, TABLE_THREADS));
    if (top) {
        page_heading(page, "Where most of them wait", "");
        page_stack(page, row_stack(top, COL_STACK), row_text(top, COL_SITE));
    }
    rows_clear(&waits);
}

static void write_sites(const struct detail *detail, struct page *page)
{
    if (detail->site_count)
        page_heading(page, "Where threads waited", "time and count since each site was first seen");
    for (size_t i = 0; i < detail->site_count; i++) {
        const struct wait_site *site = &detail->sites[i];
        struct area line = page_take(page, 1);
        char name[TEXT_BYTES];
        draw_text(line.x, line.y, FIGURE_CELLS, STYLE_BOLD, FIGURE(site->wait_ns, UNIT_NS));
        draw_format(line.x + 7, line.y, FIGURE_CELLS, STYLE_PLAIN, "%6s",
                    FIGURE(site->count, UNIT_COUNT));
        name_fit(name, site->site ? site->site : "-", line.width - 15);
        draw_fitted(line.x + 15, line.y, STYLE_PLAIN, name);
    }
}

static void write_histogram(const struct subject *subject, struct page *page)
{
    const struct hist *hist = row_hist(subject->row, COL_HIST);
    char percentiles[TEXT_BYTES];
    if (!hist)
        return;
    graph_percentiles(percentiles, subject->row);
    page_heading(page, "Waits by length", percentiles);
    graph_histogram(page_take(page, detail_graph_lines(page)), STYLE_LOCK, hist);
}

static void write_instances(const struct subject *subject, struct page *page)
{
    enum column_id key = subject->table->identity[0];
    const char *name = row_text(subject->row, key);
    struct rows members = {0};
    FOR_ROWS (lock, sample_rows(subject->sample, TABLE_LOCKS))
        if (row_text_is(lock, key, name) || (!row_text(lock, key) && strcmp(name, NO_OWNER) == 0))
            rows_append(&members, lock);
    detail_write_list(subject, page, "Instances", TABLE_LOCKS, members);
}

void lock_detail_write(const struct subject *subject, struct page *page)
{
    write_holders(subject, page);
    detail_write_stack(subject, page, "Its holder now");
    if (subject->detail)
        write_sites(subject->detail, page);
    detail_write_agent_fields(subject, page);
    write_waiters(subject, page);
    write_histogram(subject, page);
    if (subject->table->id != TABLE_LOCKS)
        write_instances(subject, page);
    detail_write_graphs(subject, page);
}
