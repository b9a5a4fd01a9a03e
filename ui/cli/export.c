#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/prefix.h"
#include "ui/cli/commands.h"
#include "ui/format/text.h"

/* The exporter is a program of its own, so that only it needs an HTTP library. */
static int export(struct options *options)
{
    char *path = prefix_path("libexec/gctop", "exporter");
    options->arguments[0] = path;
    /* It keeps the raised limit on open files. */
    execv(path, options->arguments);
    if (errno == ENOENT)
        text_fail(1,
                  "the exporter is not installed (%s): it needs libmicrohttpd-dev; see `make "
                  "setup all`",
                  path);
    else
        text_fail(1, "cannot run %s: %s", path, strerror(errno));
    free(path);
    return 1;
}

const struct command export_command = {
    .name = "export",
    .usage = "[TARGET...]\tserve Prometheus metrics, of all runtimes if none is named\n",
    .options = " listen passive delay deep agent cookie-file no-inject tree no-tree ",
    .most_operands = 1000,
    .run = export,
};
