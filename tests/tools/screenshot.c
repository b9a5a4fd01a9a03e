/* `make screenshot`: captures the demo's screen as docs/screen.svg, and as text in the README. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/term.h"
#include "tests/support/test.h"

enum { WIDTH = 80, HEIGHT = 24, CELL_WIDTH = 9, CELL_HEIGHT = 19, MARGIN = 10 };
#define BACKGROUND "#16181d"

static const char *ink_of(VTermScreenCell cell)
{
    if (VTERM_COLOR_IS_DEFAULT_FG(&cell.fg))
        return "#d8dbe2";
    /* xterm's palette: a cube of 6 levels from 16, and greys from 232. */
    static const int levels[] = {0, 95, 135, 175, 215, 255};
    int cube = (cell.fg.indexed.idx + 216 - 16) % 216, grey = 8 + 10 * (cell.fg.indexed.idx - 232);
    return grey > 0
               ? textf("#%02x%02x%02x", grey, grey, grey)
               : textf("#%02x%02x%02x", levels[cube / 36], levels[cube / 6 % 6], levels[cube % 6]);
}

static void put_box(FILE *svg, double x, double y, double width, double height, const char *ink)
{
    fprintf(svg, "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"%s\"/>", x, y, width,
            height, ink);
}

/* Lines and blocks are drawn as shapes, since fonts leave gaps between them. */
static bool put_shape(FILE *svg, uint32_t code, int x, int y, int cells, const char *ink)
{
    if (code >= L'▁' && code <= L'█')
        put_box(svg, x, y + CELL_HEIGHT * (L'█' - code) / 8.0, cells * CELL_WIDTH,
                CELL_HEIGHT * (code - L'▁' + 1) / 8.0, ink);
    else if (code > L'█' && code <= L'▏')
        put_box(svg, x, y, CELL_WIDTH * (L'▏' - code + 1) / 8.0, CELL_HEIGHT, ink);
    else if (code == L'─' || code == L'┬')
        put_box(svg, x, y + CELL_HEIGHT / 2.0, cells * CELL_WIDTH, 1, ink);
    if (code == L'│' || code == L'┬')
        put_box(svg, x + CELL_WIDTH / 2.0, y + (code == L'┬') * CELL_HEIGHT / 2.0, 1,
                CELL_HEIGHT / (code == L'┬' ? 2.0 : 1), ink);
    return code >= L'─' && code <= L'▏';
}

static bool continues(VTermScreenCell first, VTermScreenCell next)
{
    bool is_shape = first.chars[0] >= L'─' || next.chars[0] >= L'─';
    return (first.chars[0] > ' ') == (next.chars[0] > ' ') &&
           (!is_shape || first.chars[0] == next.chars[0]) && first.attrs.bold == next.attrs.bold &&
           first.attrs.reverse == next.attrs.reverse && strcmp(ink_of(first), ink_of(next)) == 0;
}

/* Writes the cells from x on that look alike, and returns how many they are. */
static int put_run(FILE *svg, struct term *term, int column, int line)
{
    VTermScreenCell first = term_cell(term, column, line);
    int cells = 1, x = MARGIN + column * CELL_WIDTH, y = MARGIN + line * CELL_HEIGHT;
    const char *ink = ink_of(first), *text = "";
    while (column + cells < WIDTH && continues(first, term_cell(term, column + cells, line)))
        cells++;
    if (first.attrs.reverse)
        put_box(svg, x, y, cells * CELL_WIDTH, CELL_HEIGHT, ink);
    if (put_shape(svg, first.chars[0], x, y, cells, ink))
        return cells;
    for (int i = 0; i < cells; i++) {
        uint32_t code = term_cell(term, column + i, line).chars[0];
        if (code > ' ') {
            text = code < 0x7f && !strchr("<&", (int)code) ? textf("%s%c", text, code)
                                                           : textf("%s&#%u;", text, code);
        }
    }
    if (*text)
        fprintf(svg, "<text x=\"%d\" y=\"%d\" fill=\"%s\"%s>%s</text>", x, y + CELL_HEIGHT - 5,
                first.attrs.reverse ? BACKGROUND : ink,
                first.attrs.bold ? " font-weight=\"bold\"" : "", text);
    return cells;
}

static void write_svg(struct term *term)
{
    int width = WIDTH * CELL_WIDTH + 2 * MARGIN, height = HEIGHT * CELL_HEIGHT + 2 * MARGIN;
    FILE *svg = fopen("docs/screen.svg", "we");
    assert_non_null(svg);
    fprintf(svg,
            "<svg shape-rendering=\"crispEdges\" xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" "
            "height=\"%d\" "
            "font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" font-size=\"15\">\n",
            width, height);
    put_box(svg, 0, 0, width, height, BACKGROUND);
    for (int line = 0; line < HEIGHT; line++) {
        for (int column = 0; column < WIDTH;)
            column += put_run(svg, term, column, line);
        fputc('\n', svg);
    }
    fputs("</svg>\n", svg);
    assert_int_equal(fclose(svg), 0);
}

static void capture(void **state UNUSED)
{
    struct term *term = TERM(WIDTH, HEIGHT, "demo");
    SEE(term, "up 15s");
    SEE(term, "holds inventory");
    /* Until the frame has arrived whole. */
    const char *text = "", *before;
    UNTIL((before = text, strcmp(before, text = term_text(term)) == 0));
    write_svg(term);
    char *readme = file_text("README.md"), *start = strstr(readme, "```text\n");
    assert_non_null(start);
    start += strlen("```text\n");
    file_write("README.md",
               textf("%.*s%s%s", (int)(start - readme), readme, text, strstr(start, "```")));
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(capture)};
    return RUN_TESTS(tests);
}
