/* gctop on a pty, with libvterm as the terminal that a person would look at. */
#ifndef TESTS_SUPPORT_TERM_H
#define TESTS_SUPPORT_TERM_H

#include <vterm.h>

#include "tests/support/child.h"

struct term {
    struct child *child;
    int master, slave, width, height;
    VTerm *vterm;
    VTermScreen *screen;
    bool alternate, mouse, cursor_hidden;
    char *bytes; /* all that it has been sent */
    size_t byte_count, shown_count;
};

#define TERM(width, height, ...) term_start(width, height, true, ARGV(GCTOP, __VA_ARGS__))
/* Waits until the screen has a text, or no longer has it. */
#define SEE(term, text) term_await(term, text, true, __FILE__, __LINE__)
#define SEE_NO(term, text) term_await(term, text, false, __FILE__, __LINE__)

/* Unless it is `controlling`, the program gets no SIGHUP when the terminal goes. */
struct term *term_start(int width, int height, bool controlling, const char *const *argv);
void term_type(struct term *term, const char *keys);
/* Button 0 is the left one; 64 and 65 are the wheel. */
void term_click(struct term *term, int button, int x, int y);
void term_resize(struct term *term, int width, int height);
void term_hang_up(struct term *term);
/* Reads what has come, and returns the screen: its lines, without their trailing spaces. */
const char *term_text(struct term *term);
void term_await(struct term *term, const char *text, bool present, const char *file, int line);
/* The first line that has a text, and its number; "" and -1 if none has. */
const char *term_line(struct term *term, const char *text);
int term_y(struct term *term, const char *text);
/* The column at which a text starts, on the first line that has it. */
int term_x(struct term *term, const char *text);
VTermScreenCell term_cell(struct term *term, int x, int y);
/* The line that is in reverse video from edge to edge, or "". */
const char *term_selection(struct term *term);
/* Waits for the program to end, checks that the terminal is as a shell left it, returns the status.
 */
int term_finish(struct term *term);
bool term_is_restored(struct term *term);

#endif
