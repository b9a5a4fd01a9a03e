#include "ui/screen/widgets/page.h"

#include <limits.h>
#include <string.h>

#include "ui/format/name.h"

struct page page_begin(struct area area, int scroll)
{
    draw_clip(area);
    return (struct page){.view = area, .y = area.y - scroll};
}

struct page page_begin_measuring(struct area area)
{
    draw_clip((struct area){0});
    return (struct page){.view = area, .y = area.y};
}

int page_end(const struct page *page)
{
    struct area view = page->view;
    int hidden = page->y - view.y - view.height;
    if (hidden > 0)
        draw_format(view.x + view.width - 9, view.y + view.height - 1, 9, STYLE_SORTED, " %s more ",
                    text_glyphs()->down);
    draw_clip(draw_whole_screen());
    return max(hidden, 0);
}

struct area page_take_wide(struct page *page, int lines)
{
    struct area taken = {
        .x = page->view.x, .y = page->y, .width = page->view.width, .height = lines};
    page->y += lines;
    return taken;
}

struct area page_take(struct page *page, int lines)
{
    return area_inset(page_take_wide(page, lines));
}

void page_heading(struct page *page, const char *title, const char *remark)
{
    draw_rule(page_take_wide(page, 1), STYLE_TITLE, title, remark);
}

void page_entry(struct page *page, int term_cells, const char *term, enum style style,
                const char *text)
{
    struct area line = page_take(page, 0);
    draw_text(line.x, line.y, term_cells - 1, STYLE_BOLD, term);
    struct area rest = {
        .x = line.x + term_cells, .y = line.y, .width = line.width - term_cells, .height = INT_MAX};
    page_take(page, max(draw_wrapped(rest, style, text), 1));
}

void page_paragraph(struct page *page, enum style style, const char *text)
{
    page_entry(page, 0, "", style, text);
}

void page_end_item(struct page *page, int top, int item, bool selected)
{
    struct area lines = page->view;
    lines.y = max(top, page->view.y);
    lines.height = min(page->y, page->view.y + page->view.height) - lines.y;
    if (lines.height > 0)
        draw_hotspot(lines, FIRST_ITEM_KEY + item);
    if (selected) {
        page->selected_top = top;
        page->selected_end = page->y;
    }
}

void page_stack(struct page *page, const struct stack *stack, const char *site)
{
    for (size_t i = 0; i < stack->depth; i++) {
        struct area line = page_take(page, 1);
        bool is_site = site && *site && strstr(stack->frames[i], site);
        char frame[TEXT_BYTES];
        name_fit(frame, stack->frames[i], line.width - 2);
        draw_fitted(line.x, line.y, STYLE_NOTE, is_site ? ">" : "");
        draw_fitted(line.x + 2, line.y, is_site ? STYLE_BOLD : STYLE_PLAIN, frame);
        site = is_site ? NULL : site;
    }
}
