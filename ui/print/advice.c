/* Advice as text. */
#include <string.h>

#include "src/base/timestamp.h"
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
    fputs(sample->advice.count ? "\nAdvice\n" : "\nAdvice: none\n", printer->out);
    FOR_ADVICE (piece, &sample->advice) {
        char line[TEXT_BYTES];
        snprintf(line, sizeof line, "! %s [%s]", piece->summary, piece->rule);
        text_put(line, printer->out);
        fputc('\n', printer->out);
        if (piece->last_seen_ms)
            put_wrapped(printer, "Last seen", timestamp_of(piece->last_seen_ms).text);
        put_wrapped(printer, "Evidence", piece->evidence);
        put_wrapped(printer, "Meaning", piece->meaning);
        /* On one line, to be pasted. */
        fprintf(printer->out, "  %-*s", INDENT_CELLS - 2, "Remedy");
        text_put(piece->remedy, printer->out);
        fputc('\n', printer->out);
    }
}
