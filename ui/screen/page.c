#include "ui/screen/page.h"

#include <limits.h>

#include "ui/format/remarks.h"

static int lay_out(struct screen *screen, struct area area,
                   void (*fill)(struct screen *, struct page *))
{
    struct page page = {area, area.y - screen->scroll};
    fill(screen, &page);
    return page.y + screen->scroll - area.y;
}

void page_draw(struct screen *screen, struct area area,
               void (*fill)(struct screen *, struct page *))
{
    struct area whole = {0, 0, area.width, INT_MAX};
    if (screen->scroll) {
        draw_clip((struct area){0});
        screen->scroll = max(min(screen->scroll, lay_out(screen, area, fill) - area.height), 0);
    }
    draw_clip(area);
    int hidden = lay_out(screen, area, fill) - screen->scroll - area.height;
    if (hidden > 0)
        draw_format(area.x + area.width - 9, area.y + area.height - 1, 9, STYLE_SORTED, " %s more ",
                    text_glyphs()->down);
    draw_clip(whole);
}

struct area page_take(struct page *page, int lines)
{
    page->y += lines;
    return (struct area){page->view.x + 1, page->y - lines, page->view.width - 2, lines};
}

void page_heading(struct page *page, const char *title, const char *remark)
{
    draw_rule((struct area){page->view.x, page_take(page, 1).y, page->view.width, 1}, STYLE_TITLE,
              title, remark);
}

void page_entry(struct page *page, int term_cells, const char *term, enum style style,
                const char *text)
{
    struct area line = page_take(page, 0);
    draw_text(line.x, line.y, term_cells - 1, STYLE_BOLD, term);
    page_take(page, max(draw_wrapped((struct area){line.x + term_cells, line.y,
                                                   line.width - term_cells, INT_MAX},
                                     style, text),
                        1));
}

void page_paragraph(struct page *page, enum style style, const char *text)
{
    page_entry(page, 0, "", style, text);
}

void page_advice(struct screen *screen, struct page *page)
{
    static const struct {
        const char *key, *term;
        enum style style;
    } parts[] = {{"evidence", "Seen", STYLE_PLAIN},
                 {"meaning", "Means", STYLE_PLAIN},
                 {"remedy", "Try", STYLE_NOTE}};
    json_t *all = json_object_get(screen->watch.shown->data, "advice"), *advice;
    size_t i;
    json_array_foreach (all, i, advice) {
        const char *rule = field_text(advice, "rule");
        page_heading(page, rule ? rule : "", "");
        for (size_t part = 0; part < LENGTH(parts); part++)
            if (field_text(advice, parts[part].key))
                page_entry(page, 7, parts[part].term, parts[part].style,
                           field_text(advice, parts[part].key));
        page_take(page, 1);
    }
    if (json_array_size(all))
        return;
    page_heading(page, "Advice", "");
    page_paragraph(page, STYLE_PLAIN,
                   "Nothing to advise. A rule speaks only once it has seen enough events, "
                   "so give a new problem a few samples.");
}

void page_draw_output(struct screen *screen, struct area area)
{
    const struct output *output = &screen->output;
    int count = (int)output_count(output);
    char remark[TEXT_BYTES] = "";
    screen->scroll = max(min(screen->scroll, 0), min(area.height - 1 - count, 0));
    if (screen->scroll)
        remarks_add(remark, "", "%d newer lines; End follows", -screen->scroll);
    draw_rule(area_take_top(&area, 1), STYLE_TITLE, "Output", remark);
    int first = max(count + screen->scroll - area.height, 0);
    for (int i = first; i < min(count, first + area.height); i++)
        draw_text(area.x + 1, area.y + i - first, area.width - 2, STYLE_PLAIN,
                  output_line(output, i));
    if (!count)
        draw_wrapped((struct area){area.x + 1, area.y, area.width - 2, area.height}, STYLE_NOTE,
                     screen->options->source.command
                         ? "The program has printed nothing."
                         : "Only a program that gctop started has its output here: gctop -- CMD");
}
