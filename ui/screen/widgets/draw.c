#include "ui/screen/widgets/draw.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "ui/format/text.h"

enum { DEFAULT = -1, MAX_HOTSPOTS = 128, MAX_QUICK_CELLS = 128 };

/* The background is always the terminal's. THEME_ANY has mid-tones that read on black and white. */
static const struct {
    attr_t attributes, without_colour;
    short of_8, of_256[THEME_NONE];
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {A_NORMAL, A_NORMAL, DEFAULT, {DEFAULT, DEFAULT, DEFAULT}},
    [STYLE_BOLD] = {A_BOLD, A_NORMAL, DEFAULT, {DEFAULT, DEFAULT, DEFAULT}},
    [STYLE_FAINT] = {A_NORMAL, A_NORMAL, DEFAULT, {243, 246, 241}},
    [STYLE_TITLE] = {A_BOLD, A_NORMAL, COLOR_CYAN, {32, 75, 25}},
    [STYLE_HEADING] = {A_NORMAL, A_UNDERLINE, COLOR_CYAN, {32, 75, 25}},
    [STYLE_SORTED] = {A_BOLD | A_REVERSE, A_NORMAL, COLOR_CYAN, {32, 75, 25}},
    [STYLE_SELECTED] = {A_REVERSE, A_NORMAL, DEFAULT, {DEFAULT, DEFAULT, DEFAULT}},
    [STYLE_ALARM] = {A_BOLD, A_NORMAL, COLOR_RED, {196, 203, 160}},
    [STYLE_NOTE] = {A_NORMAL, A_NORMAL, COLOR_MAGENTA, {166, 215, 130}},
    [STYLE_GC] = {A_NORMAL, A_NORMAL, COLOR_MAGENTA, {166, 215, 130}},
    [STYLE_LOCK] = {A_NORMAL, A_NORMAL, COLOR_RED, {133, 176, 90}},
    [STYLE_HEAP] = {A_NORMAL, A_NORMAL, COLOR_GREEN, {29, 78, 22}},
};

static attr_t attributes[STYLE_COUNT];
static struct area clip;
static struct hotspot {
    struct area area;
    int key;
} hotspots[MAX_HOTSPOTS];
static size_t hotspot_count;

void draw_set_theme(enum theme theme)
{
    bool coloured =
        theme != THEME_NONE && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (int style = 0; style < STYLE_COUNT; style++) {
        attributes[style] = looks[style].attributes | (coloured ? 0 : looks[style].without_colour);
        if (!coloured || looks[style].of_256[theme] == DEFAULT)
            continue;
        init_pair(style, COLORS >= 256 ? looks[style].of_256[theme] : looks[style].of_8, DEFAULT);
        attributes[style] |= COLOR_PAIR(style);
    }
}

struct area draw_whole_screen(void)
{
    return (struct area){.width = COLS, .height = LINES};
}

void draw_begin(void)
{
    erase();
    clip = draw_whole_screen();
    hotspot_count = 0;
}

void draw_end(void)
{
    refresh();
}

void draw_afresh(void)
{
    clearok(curscr, TRUE);
}

void draw_clip(struct area area)
{
    clip = area;
}

void draw_fitted(int x, int y, enum style style, const char *text)
{
    if (!*text || !area_has(clip, x, y))
        return;
    attrset(attributes[style]);
    mvaddstr(y, x, text);
}

void draw_cell(int x, int y, enum style style, const char *text)
{
    chtype cells[MAX_QUICK_CELLS];
    int count = 0;
    for (; count < MAX_QUICK_CELLS && text[count] && !(text[count] & 0x80); count++)
        cells[count] = (chtype)text[count] | attributes[style];
    if (text[count])
        draw_fitted(x, y, style, text);
    else if (area_has(clip, x, y))
        mvaddchnstr(y, x, cells, count);
}

int draw_text(int x, int y, int width, enum style style, const char *text)
{
    char fitted[TEXT_BYTES];
    int cells = text_fit(fitted, text, min(width, COLS - x));
    draw_fitted(x, y, style, fitted);
    return cells;
}

int draw_format(int x, int y, int width, enum style style, const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return draw_text(x, y, width, style, text);
}

void draw_fill(int x, int y, int width, enum style style, const char *glyph)
{
    wchar_t wide[2] = {0};
    cchar_t cell;
    if (width <= 0 || !area_has(clip, x, y) || mbstowcs(wide, glyph, 1) != 1)
        return;
    attrset(A_NORMAL);
    setcchar(&cell, wide, attributes[style] & ~A_COLOR, (short)PAIR_NUMBER(attributes[style]),
             NULL);
    mvhline_set(y, x, &cell, width);
}

int draw_wrapped(struct area area, enum style style, const char *text)
{
    int lines = 0;
    for (; *text; lines++) {
        size_t size = text_line_bytes(text, area.width);
        /* The last line there is room for gets all the rest, and with it the mark of a cut. */
        size_t shown = lines == area.height - 1 ? strcspn(text, "\n") : size;
        if (lines < area.height)
            draw_format(area.x, area.y + lines, area.width, style, "%.*s", (int)shown, text);
        text += size + (text[size] == ' ' || text[size] == '\n');
    }
    return lines;
}

void draw_rule(struct area area, enum style style, const char *title, const char *remark)
{
    draw_fill(area.x, area.y, area.width, STYLE_FAINT, text_glyphs()->line);
    int used =
        1 + (*title ? draw_format(area.x + 1, area.y, area.width - 2, style, " %s ", title) : 0);
    int cells = min(text_width(remark) + 2, area.width - used - 2);
    if (*remark && cells >= 8)
        draw_format(area.x + area.width - 1 - cells, area.y, cells, STYLE_PLAIN, " %s ", remark);
}

int draw_measure(int width, const char *text)
{
    return draw_wrapped((struct area){.width = width}, STYLE_PLAIN, text);
}

void draw_hotspot(struct area area, int key)
{
    if (hotspot_count < MAX_HOTSPOTS && area_has(clip, area.x, area.y))
        hotspots[hotspot_count++] = (struct hotspot){.area = area, .key = key};
}

int draw_key_at(int x, int y)
{
    for (size_t i = 0; i < hotspot_count; i++)
        if (area_has(hotspots[i].area, x, y))
            return hotspots[i].key;
    return 0;
}

struct area area_take_top(struct area *area, int height)
{
    struct area taken = {area->x, area->y, area->width, max(min(height, area->height), 0)};
    area->y += taken.height;
    area->height -= taken.height;
    return taken;
}

struct area area_take_bottom(struct area *area, int height)
{
    height = max(min(height, area->height), 0);
    area->height -= height;
    return (struct area){area->x, area->y + area->height, area->width, height};
}
