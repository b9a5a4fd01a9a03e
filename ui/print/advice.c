/* Advice as text. */
#include <string.h>

#include "src/base/timestamp.h"
#include "ui/format/name.h"
#include "ui/print/print.h"

enum { INDENT_CELLS = 12, MOST_CELLS = 100, REPORTED_FRAMES = 8 };

static void put_wrapped(const struct printer *printer, const char *label, const char *text)
{
    int room = (printer->width < MOST_CELLS ? printer->width : MOST_CELLS) - INDENT_CELLS;
    do {
        char line[TEXT_BYTES];
        size_t size = text_line_bytes(text, room);
        snprintf(line, sizeof line, "%.*s", (int)size, text);
        fprintf(printer->out, "  %-*s", INDENT_CELLS - 2, label);
        text_put(line, printer->out);
        fputc('\n', printer->out);
        text += size + (text[size] == ' ' || text[size] == '\n');
        label = "";
    } while (*text);
}

static void put_when(const struct printer *printer, const struct sample *totals,
                     const struct advice *piece)
{
    char when[128];
    bool ended = piece->last_seen_ms && piece->last_seen_ms != totals->time_ms;
    if (!piece->first_seen_ms)
        snprintf(when, sizeof when, "over the period as a whole");
    else
        snprintf(when, sizeof when, "from %s to %s", timestamp_of(piece->first_seen_ms).text,
                 ended ? timestamp_of(piece->last_seen_ms).text : "the end");
    put_wrapped(printer, "When", when);
}

static void put_stack(const struct printer *printer, const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack->depth && i < REPORTED_FRAMES; i++) {
        char frame[TEXT_BYTES];
        name_fit(frame, stack->frames[i], MOST_CELLS - INDENT_CELLS);
        put_wrapped(printer, i ? "" : "Stack", frame);
    }
}

void print_text_advice(const struct printer *printer, const struct sample *sample)
{
    fputs(sample->advice.count ? "\nAdvice\n" : "\nAdvice: none\n", printer->out);
    FOR_ADVICE (piece, &sample->advice) {
        char line[TEXT_BYTES];
        snprintf(line, sizeof line, "! %s [%s]", piece->summary, piece->rule);
        text_put(line, printer->out);
        fputc('\n', printer->out);
        if (sample->period)
            put_when(printer, sample, piece);
        put_wrapped(printer, "Evidence", piece->evidence);
        if (sample->period && piece == sample->advice.pieces)
            put_stack(printer, advice_stack(piece));
        put_wrapped(printer, "Meaning", piece->meaning);
        /* On one line, to be pasted. */
        fprintf(printer->out, "  %-*s", INDENT_CELLS - 2, "Remedy");
        text_put(piece->remedy, printer->out);
        fputc('\n', printer->out);
    }
}
