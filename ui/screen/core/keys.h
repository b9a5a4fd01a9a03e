/* One table of keys feeds dispatch, the help page and the key bar. */
#ifndef UI_SCREEN_CORE_KEYS_H
#define UI_SCREEN_CORE_KEYS_H

#include "ui/screen/core/state.h"
#include "ui/screen/core/terminal.h"

/* Where a key has a place in the key bar. */
enum { BAR_TABLES = 1, BAR_LOCKS = 2, BAR_PAGE = 4, BAR_PICKER = 8, BAR_ALL = 15 };

enum { MAX_KEYS = 48 };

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

#endif
