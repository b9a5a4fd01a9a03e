#include "ui/cli/batch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ui/cli/session.h"
#include "ui/format/text.h"

enum { FILE_WIDTH = 160 };

struct batch {
    struct printer printer;
    const struct format *format;
};

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool batch_open(struct printer *printer, struct options *options)
{
    bool to_file = options->output && strcmp(options->output, "-") != 0;
    struct winsize size = {0};
    for (int i = 0; to_file && i < options->operand_count; i++)
        if (is_same_file(options->output, options->operands[i]))
            return text_fail(false, "-o would overwrite %s, which is to be read", options->output);
    *printer = (struct printer){to_file ? fopen(options->output, "we") : stdout, &options->query,
                                options->tables};
    if (!printer->out)
        return text_fail(false, "cannot write %s: %s", options->output, strerror(errno));
    ioctl(fileno(printer->out), TIOCGWINSZ, &size);
    printer->width = size.ws_col >= 40 ? size.ws_col : FILE_WIDTH;
    options->source.output = to_file ? OUTPUT_UNTOUCHED : OUTPUT_TO_STDERR;
    return true;
}

int batch_close(struct printer *printer, const struct options *options, int status)
{
    schema_release(printer->headed);
    if (fclose(printer->out) != 0 && !printer->error)
        printer->error = errno;
    /* A reader that has had enough, such as head, is no failure. */
    if (!printer->error || printer->error == EPIPE)
        return status;
    return text_fail(1, "cannot write %s: %s", options->output ? options->output : "the output",
                     strerror(printer->error));
}

static void on_sample(struct session *session, struct feed *feed)
{
    struct batch *batch = session->context;
    batch->format->sample(&batch->printer, feed->latest);
    if (fflush(batch->printer.out) != 0 || ferror(batch->printer.out)) {
        batch->printer.error = errno;
        session_end(session, 0);
    }
}

int batch_run(struct options *options)
{
    struct batch batch = {.format = options->format};
    struct session session = {on_sample, .context = &batch};
    if (!batch_open(&batch.printer, options))
        return 1;
    struct stat info;
    int fd = fileno(batch.printer.out);
    session.shows_samples = isatty(fd) || (fstat(fd, &info) == 0 && S_ISFIFO(info.st_mode));
    return batch_close(&batch.printer, options, session_run(&session, &options->source));
}
