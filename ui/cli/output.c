#include "ui/cli/output.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ui/format/text.h"

enum { FILE_WIDTH = 160, MIN_TERMINAL_WIDTH = 40 };

static bool is_to_file(const struct options *options)
{
    return options->output && strcmp(options->output, "-") != 0;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Sets errno if not. */
static bool is_writable(const char *path)
{
    struct stat info;
    if (stat(path, &info) == 0) {
        errno = EISDIR;
        return !S_ISDIR(info.st_mode) && eaccess(path, W_OK) == 0;
    }
    if (errno != ENOENT || !*path)
        return false;
    char *copy = must(strdup(path));
    bool writable = eaccess(dirname(copy), W_OK | X_OK) == 0;
    free(copy);
    return writable;
}

bool output_prepare(struct printer *printer, struct options *options)
{
    bool to_file = is_to_file(options);
    for (int i = 0; to_file && i < options->operand_count; i++)
        if (is_same_file(options->output, options->operands[i]))
            return text_fail(false, "-o would overwrite %s, which is to be read", options->output);
    if (to_file && !is_writable(options->output))
        return text_fail(false, "cannot write %s: %s", options->output, strerror(errno));
    *printer = (struct printer){.query = &options->query};
    options->source.output = to_file ? OUTPUT_UNTOUCHED : OUTPUT_TO_STDERR;
    return true;
}

bool output_begin(struct printer *printer, const struct options *options)
{
    struct winsize size = {0};
    if (printer->out || printer->error)
        return !printer->error;
    if (!(printer->out = is_to_file(options) ? fopen(options->output, "we") : stdout)) {
        printer->error = errno;
        return false;
    }
    ioctl(fileno(printer->out), TIOCGWINSZ, &size);
    printer->width = size.ws_col >= MIN_TERMINAL_WIDTH ? size.ws_col : FILE_WIDTH;
    return true;
}

int output_fail(const struct printer *printer, const struct options *options)
{
    return text_fail(1, "cannot write %s: %s", options->output ? options->output : "the output",
                     strerror(printer->error));
}

int output_close(struct printer *printer, const struct options *options, int status)
{
    /* What an earlier run left must not pass for the result of one that had nothing to print. */
    if (!status)
        output_begin(printer, options);
    schema_release(printer->headed);
    print_forget_folded(printer);
    if (printer->out && fclose(printer->out) != 0 && !printer->error)
        printer->error = errno;
    /* A reader that has had enough, such as head, is no failure; nor is one that a signal left. */
    if (!printer->error || printer->error == EPIPE || printer->error == EINTR)
        return status;
    return output_fail(printer, options);
}
