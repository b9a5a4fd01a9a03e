/* One table of keys feeds dispatch, the help page and the key bar. */
#ifndef SCREEN_KEYS_H
#define SCREEN_KEYS_H

#include "ui/screen/state.h"

/* Where a key has a place in the key bar. */
enum { BAR_TABLES = 1, BAR_LOCKS = 2, BAR_PAGE = 4, BAR_PICKER = 8, BAR_ALL = 15 };

struct key {
    int codes[10]; /* characters, and curses's KEY_ codes */
    const char *names, *help;
    void (*act)(struct screen *screen, int code);
    bool needs_sample;
    /* In the key bar, which shows the first of its names. The lowest rank stays longest. */
    const char *hint;
    unsigned bars;
    int rank;
};

extern const struct key keys[];
extern const size_t key_count;

void keys_press(struct screen *screen, struct press press);
void keys_mouse(struct screen *screen, enum mouse_action action, int x, int y);
/* The key bar, or the prompt in its place. */
void keys_draw_bar(struct screen *screen, struct area line);

#endif
