/* What the program that gctop started has printed. */
#include "ui/format/remarks.h"
#include "ui/screen/panes/panes.h"

static bool has_command(const struct screen *screen)
{
    return screen->options->source.command;
}

static void write_page(const struct screen *screen, struct page *page)
{
    size_t count = output_count(&screen->output);
    char remark[TEXT_BYTES] = "";
    page_take(page, 1);
    for (size_t i = 0; i < count; i++) {
        struct area line = page_take(page, 1);
        if (area_has(page->view, line.x, line.y))
            draw_text(line.x, line.y, line.width, STYLE_PLAIN, output_line(&screen->output, i));
    }
    if (!count)
        page_paragraph(page, STYLE_NOTE,
                       has_command(screen)
                           ? "The program has printed nothing."
                           : "Only a program that gctop started has its output here: gctop -- CMD");
    if (screen->scroll)
        remarks_add(remark, "", "%d newer lines; End follows", -screen->scroll);
    /* The title stays on the top line. */
    draw_rule(page->view, STYLE_TITLE, "Output", remark);
}

const struct pane output_pane = {
    .key = '7',
    .name = "output",
    .title = "Output",
    .write = write_page,
    .follows_end = true,
    .has_tab = has_command,
};
