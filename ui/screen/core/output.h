/* The last lines that a started program wrote, without their terminal escapes. */
#ifndef UI_SCREEN_CORE_OUTPUT_H
#define UI_SCREEN_CORE_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

enum { OUTPUT_LINES = 2000, OUTPUT_LINE_BYTES = 512 };

struct output {
    char *lines[OUTPUT_LINES];
    size_t total; /* whole lines ever */
    char partial[OUTPUT_LINE_BYTES];
    size_t partial_size;
    enum { IN_TEXT, AFTER_RETURN, AFTER_ESCAPE, IN_SEQUENCE, IN_STRING } state;
};

void output_add(struct output *output, const char *bytes, size_t size);
/* The lines that are kept, with one that is not finished yet; 0 is the oldest. */
size_t output_count(const struct output *output);
const char *output_line(const struct output *output, size_t index);
void output_clear(struct output *output);

#endif
