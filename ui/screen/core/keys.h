/* One table of keys feeds dispatch, the help page and the key bar. */
#ifndef UI_SCREEN_CORE_KEYS_H
#define UI_SCREEN_CORE_KEYS_H

#include "ui/screen/core/state.h"

enum { MAX_KEYS = 48 };

struct key {
    int codes[10]; /* characters, and curses's KEY_ codes */
    const char *names, *help;
    void (*act)(struct screen *screen, int code);
    bool needs_sample;
    /* In the key bar, which shows the first of its names. The lowest rank stays longest. */
    const char *hint;
    int rank;
    bool moves_in_time; /* it comes first while the screen is paused */
    /* Optional: whether it leads anywhere now, and so has a place in the bar. */
    bool (*is_useful)(const struct screen *screen, int code);
};

/* Every key, with those that the watched runtime adds. Returns how many there are. */
size_t keys_list(const struct screen *screen, struct key keys[static MAX_KEYS]);

#endif
