#include <stdlib.h>

#include "src/base/prefix.h"
#include "ui/cli/commands.h"

static int demo(struct options *options)
{
    char *command[] = {prefix_path("libexec/gctop", "example"),
                       options->processes ? "--processes" : NULL, (char *)options->processes, NULL};
    options->source.command = command;
    options->source.agent = "none";
    int status = watch_command.run(options);
    options->source.command = NULL;
    free(command[0]);
    return status;
}

const struct command demo_command = {
    .name = "demo",
    .usage = "\twatch the bundled example runtime\n",
    .options = VIEW_OPTIONS BATCH_OPTIONS " delay deep processes ",
    .run = demo,
};
