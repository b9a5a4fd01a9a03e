#include <locale.h>
#include <string.h>

#include "src/base/inherited.h"
#include "src/runtimes/runtimes.h"
#include "ui/cli/commands.h"
#include "ui/cli/completion.h"
#include "ui/format/text.h"

static const struct command *const commands[] = {&watch_command, &demo_command,   &run_command,
                                                 &list_command,  &record_command, &report_command,
                                                 &diff_command,  &export_command, NULL};

static void describe(const struct command *command)
{
    for (const char *line = command->usage; *line; line = strchr(line, '\n') + 1) {
        char call[80];
        int length = (int)strcspn(line, "\t");
        snprintf(call, sizeof call, "gctop %s%s%.*s", command->name ? command->name : "",
                 command->name ? " " : "", length, line);
        printf("  %-32s %.*s\n", call, (int)strcspn(line + length + 1, "\n"), line + length + 1);
    }
}

static int show_help(const struct command *command)
{
    puts("Usage:");
    for (size_t i = 0; commands[i]; i++)
        if (!command->name || command == commands[i])
            describe(commands[i]);
    if (!command->name)
        puts("\ngctop is top for language runtimes: their heaps, why and for how long the\n"
             "collector runs, their most contended locks, and the code that is at fault.\n"
             "TARGET is a pid, a name, a socket, a recording, or -- CMD ARGS... to start a "
             "program.");
    puts("\nOptions:");
    options_describe(stdout, command->name ? command->options : NULL);
    puts("\nExit status: 0 fine, 1 failed, 2 wrong usage, or CMD's own. See gctop(1).");
    return fflush(stdout) != 0;
}

int main(int argc, char **argv)
{
    const struct command *command = &watch_command;
    struct options options;
    struct problem problem;
    inherited_save();
    setlocale(LC_CTYPE, "");
    if (argc > 1 && strcmp(argv[1], "--complete") == 0)
        return completion_print(commands, argc - 2, argv + 2);
    for (size_t i = 0; commands[i]; i++)
        if (argc > 1 && commands[i]->name && strcmp(argv[1], commands[i]->name) == 0)
            command = commands[i];
    bool named = command->name;
    if (!options_parse(&options, argc - named, argv + named, command->options, &problem))
        return text_fail(EXIT_USAGE, "%s; see gctop --help", problem.text);
    if (options.help)
        return show_help(command);
    if (options.version)
        return puts("gctop " GCTOP_VERSION) < 0 || fflush(stdout) != 0;

    if (options.operand_count > command->most_operands)
        return text_fail(EXIT_USAGE, "unexpected \"%s\"; to start a program, put -- before it",
                         options.operands[command->most_operands]);
    if (options.source.command && (options.operand_count || !command->takes_command))
        return text_fail(EXIT_USAGE, "unexpected -- %s; see gctop --help",
                         options.source.command[0]);
    if (options.source.agent && !options.monitor &&
        !runtimes_check_agent(options.source.agent, &problem))
        return text_fail(EXIT_USAGE, "%s", problem.text);
    return command->run(&options);
}
