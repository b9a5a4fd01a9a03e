#include "ui/screen/core/output.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

enum { ESCAPE = 0x1b, TAB_CELLS = 8 };

static void end_line(struct output *output)
{
    char **place = &output->lines[output->total++ % OUTPUT_LINES];
    free(*place);
    *place = must(strndup(output->partial, output->partial_size));
    output->partial[output->partial_size = 0] = '\0';
}

static void put(struct output *output, char byte)
{
    if (output->partial_size == sizeof output->partial - 1)
        end_line(output);
    output->partial[output->partial_size++] = byte;
    output->partial[output->partial_size] = '\0';
}

static void take_text(struct output *output, char byte)
{
    /* A return with no newline after it draws a progress bar over the line. */
    if (output->state == AFTER_RETURN && byte != '\r')
        output->partial_size = 0;
    output->state = byte == '\r' ? AFTER_RETURN : byte == ESCAPE ? AFTER_ESCAPE : IN_TEXT;
    if (byte == '\t') {
        do
            put(output, ' ');
        while (output->partial_size % TAB_CELLS);
    } else if ((unsigned char)byte >= ' ') {
        put(output, byte);
    }
}

void output_add(struct output *output, const char *bytes, size_t size)
{
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at == '\n') {
            end_line(output);
            output->state = IN_TEXT;
        } else if (output->state == AFTER_ESCAPE) {
            output->state = *at == '[' || *at == '(' ? IN_SEQUENCE
                            : *at == ']'             ? IN_STRING
                                                     : IN_TEXT;
        } else if (output->state == IN_SEQUENCE) {
            output->state = *at >= '@' && *at <= '~' ? IN_TEXT : IN_SEQUENCE;
        } else if (output->state == IN_STRING) {
            output->state = *at == '\a' ? IN_TEXT : *at == ESCAPE ? AFTER_ESCAPE : IN_STRING;
        } else {
            take_text(output, *at);
        }
    }
}

static size_t whole_lines(const struct output *output)
{
    return output->total < OUTPUT_LINES ? output->total : OUTPUT_LINES;
}

size_t output_count(const struct output *output)
{
    return whole_lines(output) + (output->partial_size > 0);
}

const char *output_line(const struct output *output, size_t index)
{
    size_t whole = whole_lines(output);
    return index < whole ? output->lines[(output->total - whole + index) % OUTPUT_LINES]
                         : output->partial;
}

void output_clear(struct output *output)
{
    for (size_t i = 0; i < OUTPUT_LINES; i++)
        free(output->lines[i]);
    memset(output, 0, sizeof *output);
}
