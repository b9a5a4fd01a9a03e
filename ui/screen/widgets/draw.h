/* Drawing, in named styles. All text goes through text_fit, so none can escape its cells. */
#ifndef UI_SCREEN_WIDGETS_DRAW_H
#define UI_SCREEN_WIDGETS_DRAW_H

#include <stdbool.h>

#include "src/base/number.h"

struct area {
    int x, y, width, height;
};

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_TITLE,
    STYLE_HEADING,
    STYLE_SORTED,
    STYLE_SELECTED,
    STYLE_ALARM,
    STYLE_NOTE,
    STYLE_GC,
    STYLE_LOCK,
    STYLE_HEAP,
    STYLE_COUNT
};

enum theme { THEME_ANY, THEME_DARK, THEME_LIGHT, THEME_NONE };

void draw_set_theme(enum theme theme);
struct area draw_whole_screen(void);
void draw_begin(void);
void draw_end(void);
/* Has the next frame sent whole, in case something else has written to the terminal. */
void draw_afresh(void);
/* Lines outside this area are not drawn, which lets a page scroll. */
void draw_clip(struct area area);

/* Each returns the cells that it took, at most `width`. */
int draw_text(int x, int y, int width, enum style style, const char *text);
int draw_format(int x, int y, int width, enum style style, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
/* For text that has been through text_fit already. */
void draw_fitted(int x, int y, enum style style, const char *text);
/* The same, and quicker, for a place where this frame has no wide character. */
void draw_cell(int x, int y, enum style style, const char *text);
void draw_fill(int x, int y, int width, enum style style, const char *glyph);
/* Breaks text at spaces, draws as many lines as the area has, and returns how many it needs. */
int draw_wrapped(struct area area, enum style style, const char *text);
/* A rule with a title on its left and a remark, which may be "", on its right. */
void draw_rule(struct area area, enum style style, const char *title, const char *remark);

static inline bool area_has(struct area area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* How many lines draw_wrapped needs. */
int draw_measure(int width, const char *text);
/* Makes a click in this area of the frame act as a key. */
void draw_hotspot(struct area area, int key);
/* That key, in the latest frame; or 0. */
int draw_key_at(int x, int y);

/* The area without one column on each side. */
static inline struct area area_inset(struct area area)
{
    return (struct area){
        .x = area.x + 1, .y = area.y, .width = area.width - 2, .height = area.height};
}

/* Cuts lines off an area, and returns them. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);

#endif
