/* The terminal: taken over, read without blocking, and given back whatever happens. */
#ifndef UI_SCREEN_CORE_TERMINAL_H
#define UI_SCREEN_CORE_TERMINAL_H

#include <uv.h>

#include "src/base/problem.h"

/* A character, or one of curses's function keys. */
struct press {
    int code;
    bool is_function;
};

enum mouse_action { MOUSE_CLICK, MOUSE_WHEEL_UP, MOUSE_WHEEL_DOWN };

struct terminal_events {
    void (*key)(void *context, struct press press);
    void (*mouse)(void *context, enum mouse_action action, int x, int y);
    /* After a burst of keys, a resize or a resume. */
    void (*redraw)(void *context);
    /* It has gone away, or a signal says to stop. */
    void (*quit)(void *context);
};

/* Whether there is a terminal that can show the screen. */
bool terminal_check(struct problem *problem);
/* There is only one, so it has no handle. */
void terminal_open(uv_loop_t *loop, bool mouse, const struct terminal_events *events,
                   void *context);
/* Stops the job, as Ctrl-Z would in a shell, and takes the terminal back afterwards. */
void terminal_suspend(void);
void terminal_close(void);

#endif
