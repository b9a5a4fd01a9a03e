/* The page behind Enter: all that is known of one row, with its stack near the top. */
#include "ui/format/figure.h"
#include "ui/format/name.h"
#include "ui/format/remarks.h"
#include "ui/screen/panes/lock_detail.h"
#include "ui/screen/panes/panes.h"

enum { TERM_CELLS = 12, TITLE_MARGINS = 22 };

static void write_meanings(const struct subject *subject, struct page *page)
{
    const struct pairs *glossary = &subject->sample->schema->glossary;
    const char *reason = row_text(subject->row, COL_REASON);
    /* A collection may have several reasons. */
    for (size_t i = 0; reason && i < glossary->count; i++)
        if (reasons_include(reason, glossary->at[i].name))
            page_entry(page, TERM_CELLS, "MEANS", STYLE_NOTE, glossary->at[i].value);
}

static bool is_own_collection(const struct subject *subject, const struct row *collection)
{
    const char *reasons = row_text(collection, COL_REASON);
    if (subject->table->id == TABLE_HEAPS)
        return row_text_is(collection, COL_HEAP, row_text(subject->row, COL_ID));
    return reasons && row_text_is(collection, COL_KIND, row_text(subject->row, COL_KIND)) &&
           reasons_include(reasons, row_text(subject->row, COL_REASON));
}

static void write_collections(const struct subject *subject, struct page *page)
{
    struct rows all = watch_collections(&subject->screen->watch), own = {0};
    FOR_ROWS (collection, &all)
        if (is_own_collection(subject, collection))
            rows_append(&own, collection);
    rows_clear(&all);
    detail_write_list(subject, page, "Its recent collections", TABLE_RECENT, own);
}

/* Sets `remark` to how the row stands. Advice keeps its culprit, even where no poll selected it. */
static const struct row *find_row(const struct screen *screen, const char **remark)
{
    const struct watch *watch = &screen->watch;
    enum table_id table = screen->detail->table->id;
    const struct rows *rows =
        table == TABLE_RECENT ? &watch->grids[table].rows : sample_rows(watch->shown, table);
    const struct row *row = rows_find(rows, screen->detail);
    *remark = "Esc goes back";
    if (!row && (row = rows_find(&watch->gone[table].rows, screen->detail)))
        *remark = "gone";
    FOR_ADVICE (piece, &watch->shown->advice) {
        if (!row && piece->culprit && piece->culprit->table->id == table &&
            row_is_same(screen->detail, piece->culprit)) {
            row = piece->culprit;
            *remark = "as the advice saw it";
        }
    }
    return row;
}

/* An id that is not meant for people gives way to the row's site or name. */
static void write_title(const struct subject *subject, struct page *page, const char *remark)
{
    const struct table *table = subject->table;
    const char *own = row_text(subject->row, row_has(subject->row, COL_SITE) ? COL_SITE : COL_NAME);
    char title[TEXT_BYTES] = "", name[TEXT_BYTES] = "", fitted[TEXT_BYTES];
    for (size_t i = 0; i < IDENTITY_COLUMNS && table->identity[i]; i++) {
        const struct column *column = table_column(table, table->identity[i]);
        remarks_add(name, " ", "%s",
                    own && column->priority == PRIORITY_HIDDEN
                        ? own
                        : figure_cell(column, subject->screen->detail, &(struct figure){0}));
    }
    remarks_add(title, "", "%s:",
                subject->sample->schema->tables[table->id]
                    ? remarks_title(subject->sample, table->id)
                    : table->title);
    name_fit(fitted, name, page->view.width - text_width(title) - TITLE_MARGINS);
    remarks_add(title, " ", "%s", fitted);
    page_heading(page, title, remark);
    if (text_width(fitted) < text_width(name))
        page_paragraph(page, STYLE_BOLD, name);
}

static void write_page(const struct screen *screen, struct page *page)
{
    const struct table *table = screen->detail->table;
    const struct sample *sample = screen->watch.shown;
    const struct row *answered = sample->detail.identity;
    const char *remark;
    struct subject subject = {
        .screen = screen, .sample = sample, .table = table, .row = find_row(screen, &remark)};
    if (answered && answered->table->id == table->id && row_is_same(screen->detail, answered))
        subject.detail = &sample->detail;
    write_title(&subject, page, remark);
    if (!subject.row) {
        page_paragraph(
            page, STYLE_NOTE,
            "This sample does not have that row: it is gone, or was not among those sent.");
        return;
    }
    detail_write_texts(&subject, page);
    detail_write_numbers(&subject, page);
    write_meanings(&subject, page);
    if (table->family == TABLE_LOCKS) {
        lock_detail_write(&subject, page);
        return;
    }
    detail_write_stack(&subject, page, "Stack");
    detail_write_graphs(&subject, page);
    detail_write_agent_fields(&subject, page);
    if (table->id == TABLE_HEAPS || table->id == TABLE_REASONS)
        write_collections(&subject, page);
}

const struct pane detail_pane = {.name = "detail", .write = write_page};
