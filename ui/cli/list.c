#include "src/source/target_rows.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"
#include "ui/cli/session.h"
#include "ui/format/text.h"

/* Rates need two samples. */
enum { DEFAULT_INTERVAL_MS = 250, SAMPLES = 2 };

struct list {
    struct printer printer;
    const struct options *options;
};

static void on_sample(struct session *session, struct feed *feed)
{
    (void)session, (void)feed;
}

static void print_list(struct session *session)
{
    struct list *list = session->context;
    const struct query *query = &list->options->query;
    struct rows targets = target_rows(session->source);
    struct rows rows = target_rows_arrange(&targets, query);
    if (options_given(list->options, "limit"))
        rows_cut(&rows, query->limits[TABLE_TARGETS]);
    if (rows.count || list->options->format != &text_format) {
        if (output_begin(&list->printer, list->options))
            list->options->format->targets(&list->printer, &rows);
    } else if (targets.count) {
        text_fail(0, "none of the %zu runtimes found has \"%s\" in its pid, user, name or status",
                  targets.count, query->filter);
    } else {
        text_fail(0, "no runtime found; start one with `gctop run -- CMD`, or try `gctop demo`");
    }
    rows_clear(&rows);
    rows_clear(&targets);
}

static int list(struct options *options)
{
    struct list list = {.options = options};
    struct session session = {
        .sample = on_sample, .ending = print_list, .context = &list, .quiet = true};
    struct query glance = {.passive = true};
    struct problem problem;
    if (!options->format->targets)
        return text_fail(EXIT_USAGE, "a list is text, json or csv");
    if (!query_check_order(&options->query, table_builtin(TABLE_TARGETS), &problem))
        return text_fail(EXIT_USAGE, "%s", problem.text);
    if (!output_prepare(&list.printer, options))
        return 1;
    options->source.query = &glance;
    options->source.count = SAMPLES;
    if (!options_given(options, "delay"))
        options->source.interval_ms = DEFAULT_INTERVAL_MS;
    int status = session_run(&session, &options->source);
    options->source.query = NULL;
    return output_close(&list.printer, options, status);
}

const struct command list_command = {
    .name = "list",
    .usage = "\tthe runtimes on this machine, for scripts\n",
    .options = " format output delay sort filter limit ascii ",
    .run = list,
};
