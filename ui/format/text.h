/* Text for a terminal: names from a target made harmless, fitted to a width, and our own signs. */
#ifndef UI_FORMAT_TEXT_H
#define UI_FORMAT_TEXT_H

#include <stdbool.h>
#include <stdio.h>

enum { TEXT_BYTES = 4096 };

struct glyphs {
    const char *levels[9];  /* a bar's heights, from nothing to full */
    const char *eighths[9]; /* a bar's widths, likewise */
    const char *line, *divider, *down, *up, *more, *micro, *branch, *tee, *at_most;
};

/* Unicode where the locale has it; ASCII elsewhere, and after text_use_ascii. */
const struct glyphs *text_glyphs(void);
void text_use_ascii(void);

/*
 * Copies at most `width` cells of text into `out`, ending with a mark if it is cut, and returns how
 * many cells that takes. Control characters, and whatever the terminal cannot show, become '?'.
 */
int text_fit(char out[static TEXT_BYTES], const char *text, int width);
/* The same, but a long text loses its front, as suits a path with a line number. */
int text_fit_end(char out[static TEXT_BYTES], const char *text, int width);
int text_width(const char *text);
/* How many of its bytes fit in so many cells. */
size_t text_prefix_bytes(const char *text, int width);
/* How many of its bytes make its first line when it is wrapped, at a space where there is one. */
size_t text_line_bytes(const char *text, int width);
/* Writes all of a text, made harmless in the same way. */
void text_put(const char *text, FILE *out);
/*
 * Writes UTF-8 for a program to read, whatever the locale. `escape` gives what the format writes
 * for a byte, or NULL. Other characters that could steer a terminal become '?'.
 */
void text_put_inert(const char *text, FILE *out, const char *(*escape)(char byte));
/* Prints "gctop: MESSAGE" to standard error, and returns the status. */
int text_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
