#include "ui/cli/batch.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ui/cli/output.h"
#include "ui/cli/session.h"
#include "ui/format/text.h"

struct batch {
    struct printer printer;
    const struct options *options;
};

static bool print_sample(struct batch *batch, const struct sample *sample)
{
    struct printer *printer = &batch->printer;
    if (!output_begin(printer, batch->options))
        return false;
    batch->options->format->sample(printer, sample);
    if (fflush(printer->out) != 0 || ferror(printer->out))
        printer->error = errno;
    return !printer->error;
}

static void on_sample(struct session *session, struct feed *feed)
{
    struct batch *batch = session->context;
    const struct options *options = batch->options;
    /* JSON has a line for each member of a tree; in a table they would be counted twice. */
    bool wanted = options->format == &json_format || source_stands_for_target(feed);
    if (!wanted || print_sample(batch, feed->latest))
        return;
    int error = batch->printer.error;
    if (error == EPIPE && source_command_runs(session->source))
        text_fail(0, "the output's reader has gone, so %s is being ended",
                  options->source.command[0]);
    if (error == EPIPE || error == EINTR) {
        session_end(session, 0);
        return;
    }
    output_fail(&batch->printer, options);
    /* It has been reported. */
    batch->printer.error = EPIPE;
    session_fail(session);
}

static bool prints_to_a_person(const struct options *options)
{
    struct stat info;
    return (!options->output || strcmp(options->output, "-") == 0) &&
           (isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &info) == 0 && S_ISFIFO(info.st_mode)));
}

int batch_run(struct options *options)
{
    struct batch batch = {.options = options};
    struct session session = {
        .sample = on_sample, .context = &batch, .shows_samples = prints_to_a_person(options)};
    if (!output_prepare(&batch.printer, options))
        return 1;
    return output_close(&batch.printer, options, session_run(&session, &options->source));
}
