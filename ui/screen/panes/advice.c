/* Each piece of advice in full. */
#include "ui/screen/core/members.h"
#include "ui/screen/panes/panes.h"

enum { TERM_CELLS = 7 };

static void write_page(const struct screen *screen, struct page *page)
{
    const struct advice_list *all = &screen->watch.shown->advice;
    FOR_ADVICE (piece, all) {
        int top = page->y, item = (int)(piece - all->pieces);
        bool selected = item == screen->item;
        draw_rule(page_take_wide(page, 1), selected && all->count > 1 ? STYLE_SORTED : STYLE_TITLE,
                  piece->rule, selected && piece->culprit ? "Enter opens its row" : "");
        if (*piece->summary)
            page_paragraph(page, STYLE_BOLD, piece->summary);
        page_entry(page, TERM_CELLS, "Seen", STYLE_PLAIN, piece->evidence);
        page_entry(page, TERM_CELLS, "Means", STYLE_PLAIN, piece->meaning);
        page_entry(page, TERM_CELLS, "Try", STYLE_NOTE, piece->remedy);
        page_end_item(page, top, item, selected);
        page_take(page, 1);
    }
    if (all->count)
        return;
    page_heading(page, "Advice", "");
    page_paragraph(page, STYLE_PLAIN,
                   "Nothing to advise. A rule fires only once it has seen enough events, "
                   "so give a new problem a few samples.");
}

static int count_items(const struct screen *screen)
{
    return (int)screen->watch.shown->advice.count;
}

static void open_culprit(struct screen *screen, int item)
{
    const struct advice_list *all = &screen->watch.shown->advice;
    const struct row *culprit = (size_t)item < all->count ? all->pieces[item].culprit : NULL;
    if (culprit)
        members_open_row(screen, culprit);
    else
        screen_say(screen, "This advice is about the whole program, and not about one row.");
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
    .count_items = count_items,
    .choose = open_culprit,
    .wants_attention = has_advice,
};
