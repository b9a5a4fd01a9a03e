#include "ui/cli/batch.h"
#include "ui/cli/commands.h"
#include "ui/format/text.h"
#include "ui/screen/screen.h"

static int watch(struct options *options)
{
    static const char *const batch_only[] = {"count", "format", "output"};
    if (options->batch && !options->source.target && !options->source.command)
        return text_fail(EXIT_USAGE, "-b needs a TARGET: a pid, a socket, a recording or -- CMD; "
                                     "`gctop list` shows what runs");
    if (options->batch)
        return batch_run(options);
    for (size_t i = 0; i < LENGTH(batch_only); i++)
        if (options_given(options, batch_only[i]))
            return text_fail(EXIT_USAGE, "--%s is for batch output: add -b", batch_only[i]);
    return screen_run(options);
}

const struct command watch_command = {
    .usage = "\tpick from the runtimes on this machine\n"
             "TARGET\twatch it\n"
             "-b TARGET\tprint its samples\n",
    .options = TARGET_OPTIONS VIEW_OPTIONS BATCH_OPTIONS,
    .most_operands = 1,
    .takes_command = true,
    .run = watch,
};
