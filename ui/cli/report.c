#include <unistd.h>

#include "src/recording/recording.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"
#include "ui/cli/totals.h"
#include "ui/format/text.h"
#include "ui/print/report.h"

/* Ten intervals. */
enum { LIVE_SAMPLES = 11, PAGE_ROWS = 5 };
/* Of more processes, text shows the sum, and JSON is printed as they end. */
enum { MAX_PAGES = 8, MAX_HELD_LINES = 200 };

static void set_defaults(struct options *options)
{
    struct source_settings *source = &options->source;
    options->query.every_order = true;
    if (!options_given(options, "limit") && options->format == &text_format)
        query_limit(&options->query, PAGE_ROWS);
    if (source->count || source->command || recording_is_named_by(source->target))
        return;
    source->count = LIVE_SAMPLES;
    if (isatty(STDERR_FILENO))
        text_fail(0, "watching for %g s; Ctrl-C reports at once",
                  (LIVE_SAMPLES - 1) * source->interval_ms / 1e3);
}

struct json_output {
    struct printer *printer;
    const struct options *options;
};

static void print_json(void *context, const struct sample *totals)
{
    const struct json_output *output = context;
    if (output_begin(output->printer, output->options))
        json_format.sample(output->printer, totals);
}

static int report(struct options *options)
{
    struct printer printer;
    struct json_output json = {.printer = &printer, .options = options};
    struct totals totals = {.most = MAX_PAGES};
    if (options->format == &json_format)
        totals = (struct totals){.most = MAX_HELD_LINES, .overflow = print_json, .context = &json};
    if (!options->source.target && !options->source.command)
        return text_fail(EXIT_USAGE,
                         "report needs a TARGET: a pid, a socket, a recording or -- CMD");
    if (options->format == &csv_format)
        return text_fail(EXIT_USAGE, "a report is text or json; for csv, use -b with --pane");
    if (!output_prepare(&printer, options))
        return 1;
    set_defaults(options);
    int status = totals_gather(&totals, &options->source);
    for (size_t i = 0; i < totals.count && output_begin(&printer, options); i++) {
        if (options->format != &text_format) {
            options->format->sample(&printer, totals.all[i].sample);
            continue;
        }
        fputs(i ? "\n\n" : "", printer.out);
        report_print(&printer, totals.all[i].sample);
    }
    if (printer.out && totals.idle_count && options->format == &text_format)
        fprintf(printer.out,
                "\nLeft out: %zu more process%s with no collector and no lock waits.\n",
                totals.idle_count, totals.idle_count > 1 ? "es" : "");
    totals_free(&totals);
    return output_close(&printer, options, status);
}

const struct command report_command = {
    .name = "report",
    .usage = "TARGET\tone page of totals and advice\n",
    .options = TARGET_OPTIONS VIEW_OPTIONS " count format pane output ",
    .most_operands = 1,
    .takes_command = true,
    .run = report,
};
