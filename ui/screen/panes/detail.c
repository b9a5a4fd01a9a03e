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

static bool names_open_row(const struct screen *screen, const struct advice *piece)
{
    return piece->culprit && piece->culprit->table->id == screen->detail->table->id &&
           row_is_same(screen->detail, piece->culprit);
}

/* What the agent said of the row when advice named it, for a sample that has no detail of it. */
static bool find_kept_detail(const struct screen *screen, struct detail *detail, int64_t *time_ms)
{
    FOR_ADVICE (piece, &screen->watch.shown->advice) {
        if (piece->detail && names_open_row(screen, piece)) {
            *detail =
                (struct detail){.fields = piece->detail->fields, .stack = advice_stack(piece)};
            *time_ms = piece->detail->time_ms;
            return true;
        }
    }
    return false;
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
        if (!row && names_open_row(screen, piece)) {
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

static void write_kept_note(struct page *page, int64_t age_ms)
{
    char note[TEXT_BYTES] = "What follows was kept when advice named this row";
    if (age_ms >= 1000)
        remarks_add(note, ", ", "%s earlier", figure_age(1e6 * (double)age_ms).text);
    page_paragraph(page, STYLE_NOTE, note);
}

static void write_page(const struct screen *screen, struct page *page)
{
    const struct table *table = screen->detail->table;
    const struct sample *sample = screen->watch.shown;
    const struct row *answered = sample->detail.identity;
    const char *remark;
    struct detail kept;
    int64_t kept_ms = 0;
    struct subject subject = {
        .screen = screen, .sample = sample, .table = table, .row = find_row(screen, &remark)};
    if (answered && answered->table->id == table->id && row_is_same(screen->detail, answered))
        subject.detail = &sample->detail;
    else if (find_kept_detail(screen, &kept, &kept_ms))
        subject.detail = &kept;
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
    if (kept_ms)
        write_kept_note(page, sample->time_ms - kept_ms);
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
