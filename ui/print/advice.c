/* Advice as text. */
#include <string.h>

#include "ui/format/text.h"
#include "ui/print/print.h"

enum { INDENT_CELLS = 12, MOST_CELLS = 100 };

static void put_wrapped(const struct printer *printer, const char *label, const char *text)
{
    int room = (printer->width < MOST_CELLS ? printer->width : MOST_CELLS) - INDENT_CELLS, used = 0;
    fprintf(printer->out, "  %-*s", INDENT_CELLS - 2, label);
    while (*text) {
        char word[TEXT_BYTES];
        int length = (int)strcspn(text, " ");
        snprintf(word, sizeof word, "%.*s", length, text);
        if (used && used + 1 + text_width(word) > room) {
            fprintf(printer->out, "\n%*s", INDENT_CELLS, "");
            used = 0;
        }
        used += fprintf(printer->out, "%s", used ? " " : "") + text_width(word);
        text_put(word, printer->out);
        text += length + strspn(text + length, " ");
    }
    fputc('\n', printer->out);
}

void print_text_advice(const struct printer *printer, const struct sample *sample)
{
    json_t *advice = json_object_get(sample->data, "advice"), *piece;
    size_t i;
    fputs(json_array_size(advice) ? "\nAdvice\n" : "\nAdvice: none\n", printer->out);
    json_array_foreach (advice, i, piece) {
        char line[TEXT_BYTES];
        snprintf(line, sizeof line, "! %s [%s]", field_text(piece, "summary"),
                 field_text(piece, "rule"));
        text_put(line, printer->out);
        fputc('\n', printer->out);
        if (field_text(piece, "last_seen"))
            put_wrapped(printer, "Last seen", field_text(piece, "last_seen"));
        put_wrapped(printer, "Evidence", field_text(piece, "evidence"));
        put_wrapped(printer, "Meaning", field_text(piece, "meaning"));
        /* On one line, to be pasted. */
        fprintf(printer->out, "  %-*s", INDENT_CELLS - 2, "Remedy");
        text_put(field_text(piece, "remedy"), printer->out);
        fputc('\n', printer->out);
    }
}
