/* Each piece of advice in full. */
#include "ui/screen/panes/panes.h"

enum { TERM_CELLS = 7 };

static void write_page(const struct screen *screen, struct page *page)
{
    const struct advice_list *all = &screen->watch.shown->advice;
    FOR_ADVICE (piece, all) {
        page_heading(page, piece->rule, "");
        page_entry(page, TERM_CELLS, "Seen", STYLE_PLAIN, piece->evidence);
        page_entry(page, TERM_CELLS, "Means", STYLE_PLAIN, piece->meaning);
        page_entry(page, TERM_CELLS, "Try", STYLE_NOTE, piece->remedy);
        page_take(page, 1);
    }
    if (all->count)
        return;
    page_heading(page, "Advice", "");
    page_paragraph(page, STYLE_PLAIN,
                   "Nothing to advise. A rule fires only once it has seen enough events, "
                   "so give a new problem a few samples.");
}

static bool has_advice(const struct screen *screen)
{
    return screen->watch.shown->advice.count;
}

const struct pane advice_pane = {
    .key = '6',
    .name = "advice",
    .title = "Advice",
    .write = write_page,
    .wants_attention = has_advice,
};
