/* Each piece of advice in full. */
#include "ui/screen/panes/panes.h"

static void write_page(const struct screen *screen, struct page *page)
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
                   "Nothing to advise. A rule fires only once it has seen enough events, "
                   "so give a new problem a few samples.");
}

static bool has_advice(const struct screen *screen)
{
    return json_array_size(json_object_get(screen->watch.shown->data, "advice"));
}

const struct pane advice_pane = {
    .key = '6',
    .title = "Advice",
    .write = write_page,
    .wants_attention = has_advice,
};
