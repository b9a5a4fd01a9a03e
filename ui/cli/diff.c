#include <stdlib.h>
#include <string.h>

#include "src/recording/recording.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"
#include "ui/cli/totals.h"
#include "ui/format/text.h"
#include "ui/print/diff.h"

enum { PAGE_ROWS = 20, MAX_PAGES = 8, MAX_LINES = 200 };

enum likeness { SAME_NAME, SAME_RUNTIME, ANY };

static bool is_alike(const struct sample *a, const struct sample *b, enum likeness likeness)
{
    return likeness == ANY || (strcmp(a->schema->runtime, b->schema->runtime) == 0 &&
                               (likeness == SAME_RUNTIME || strcmp(a->name, b->name) == 0));
}

/* Gives each process of the first recording the most alike of the second that is still free. */
static void pair_up(const struct totals totals[2], const struct sample **partners, bool *taken)
{
    bool one_each = totals[0].count == 1 && totals[1].count == 1;
    for (enum likeness likeness = SAME_NAME; likeness <= (one_each ? ANY : SAME_RUNTIME);
         likeness++)
        for (size_t a = 0; a < totals[0].count; a++)
            for (size_t b = 0; !partners[a] && b < totals[1].count; b++)
                if (!taken[b] &&
                    is_alike(totals[0].all[a].sample, totals[1].all[b].sample, likeness)) {
                    partners[a] = totals[1].all[b].sample;
                    taken[b] = true;
                }
}

static void say_unpaired(const struct sample *sample, const char *path)
{
    text_fail(0, "%s (pid %.0f) of %s has no counterpart, and is left out", sample->name,
              sample->schema->pid, path);
}

static int print_pairs(struct printer *printer, const struct options *options,
                       const struct totals totals[2])
{
    const struct sample **partners = must(calloc(totals[0].count, sizeof(struct sample *)));
    bool *taken = must(calloc(totals[1].count, sizeof *taken));
    size_t pairs = 0;
    pair_up(totals, partners, taken);
    for (size_t a = 0; a < totals[0].count; a++) {
        struct diff_side sides[2] = {{options->operands[0], totals[0].all[a].sample},
                                     {options->operands[1], partners[a]}};
        if (!partners[a]) {
            say_unpaired(sides[0].totals, sides[0].path);
            continue;
        }
        fputs(pairs++ && options->format == &text_format ? "\n\n" : "", printer->out);
        (options->format == &json_format ? diff_print_json : diff_print_text)(printer, sides);
    }
    for (size_t b = 0; b < totals[1].count; b++)
        if (!taken[b])
            say_unpaired(totals[1].all[b].sample, options->operands[1]);
    free(partners);
    free(taken);
    return pairs ? 0 : text_fail(1, "the recordings have no runtime in common");
}

static int diff(struct options *options)
{
    struct totals totals[2] = {0};
    struct printer printer;
    int status = 0;
    if (options->operand_count != 2)
        return text_fail(EXIT_USAGE, "diff needs two recordings: gctop diff BEFORE AFTER");
    if (options->format != &text_format && options->format != &json_format)
        return text_fail(EXIT_USAGE, "a diff is text or json");
    for (int side = 0; side < 2; side++)
        if (!recording_is_named_by(options->operands[side]))
            return text_fail(1,
                             "no such recording: %s; make one with `gctop record -o FILE TARGET`",
                             options->operands[side]);
    if (!options_given(options, "limit"))
        query_limit(&options->query, options->format == &text_format ? PAGE_ROWS : MAX_LIMIT);
    if (!output_prepare(&printer, options))
        return 1;
    for (int side = 0; side < 2 && !status; side++) {
        options->source.target = options->operands[side];
        totals[side].most = options->format == &text_format ? MAX_PAGES : MAX_LINES;
        status = totals_gather(&totals[side], &options->source);
        status = status ? status : !totals[side].count;
    }
    if (!status && output_begin(&printer, options))
        status = print_pairs(&printer, options, totals);
    totals_free(&totals[0]);
    totals_free(&totals[1]);
    return output_close(&printer, options, status);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "FILE FILE\ttwo recordings, before and after\n",
    .options = " format output limit ascii tree no-tree ",
    .most_operands = 2,
    .run = diff,
};
