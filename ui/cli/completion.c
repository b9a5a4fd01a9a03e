#include "ui/cli/completion.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/process.h"
#include "src/runtimes/runtimes.h"
#include "src/source/locate.h"
#include "src/source/names.h"
#include "ui/format/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@-"

enum { MEANING_CELLS = 60 };

static const struct option_row *option_spelled(const char *word)
{
    for (const struct option_row *row = option_rows; *word == '-' && row->name; row++)
        if (word[1] == '-' ? strcmp(word + 2, row->name) == 0
                           : row->letter && word[1] == row->letter && !word[2])
            return row;
    return NULL;
}

static void offer_options(const struct command *command)
{
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!row->help || !options_allow(command->options, row))
            continue;
        if (row->letter)
            printf("-%c\t%s\n", row->letter, row->help);
        printf("--%s\t%s\n", row->name, row->help);
    }
}

static void offer_values(const struct option_row *row)
{
    for (size_t i = 0; row->choice && row->choice(i); i++)
        puts(row->choice(i));
    if (strcmp(row->argument, "FILE") == 0)
        puts(":files");
}

static void offer_commands(const struct command *const *commands)
{
    for (; *commands; commands++) {
        const char *meaning = strchr((*commands)->usage, '\t');
        if ((*commands)->name)
            printf("%s%.*s\n", (*commands)->name, (int)strcspn(meaning, "\n"), meaning);
    }
}

static bool has_agent(pid_t pid, const json_t *listeners)
{
    char number[16];
    snprintf(number, sizeof number, "%d", pid);
    return json_object_get(listeners, number);
}

/* It connects to nothing. */
static void offer_processes(const char *partial)
{
    json_t *listeners = locate_listeners(getpid());
    pid_t *pids = process_all();
    for (const pid_t *pid = pids; *pid; pid++) {
        char title[256], name[MAX_NAME_BYTES], fitted[TEXT_BYTES];
        if ((!has_agent(*pid, listeners) && !runtimes_recognise(*pid)) ||
            !procfs_title(*pid, title, sizeof title))
            continue;
        text_fit(fitted, title, MEANING_CELLS);
        if (!partial[strspn(partial, "0123456789")])
            printf("%d\t%s\n", *pid, fitted);
        /* A name is the process's own choice, and the shell would put it on a command line. */
        if (*names_of_service(*pid, name) && !name[strspn(name, PLAIN_CHARACTERS)] && *name != '-')
            printf("%s\t%s\n", name, fitted);
    }
    free(pids);
    json_decref(listeners);
}

static void offer_operands(const struct command *command, const char *partial)
{
    if (strstr(command->usage, "TARGET") && !strchr(partial, '/'))
        offer_processes(partial);
    if (command->most_operands)
        puts(":files");
    else if (strstr(command->usage, "-- CMD"))
        puts("--");
}

int completion_print(const struct command *const *commands, int count, char **words)
{
    const struct command *command = *commands;
    const struct option_row *awaiting = NULL;
    for (size_t i = 1; count > 1 && commands[i]; i++)
        if (strcmp(*words, commands[i]->name) == 0)
            command = commands[i];
    for (int i = 0; i < count - 1; i++) {
        if (strcmp(words[i], "--") == 0)
            return printf(":command %d\n", i + 2) < 0;
        /* bash splits --format=json in three. */
        if (awaiting && strcmp(words[i], "=") == 0)
            continue;
        awaiting = awaiting ? NULL : option_spelled(words[i]);
        awaiting = awaiting && awaiting->argument ? awaiting : NULL;
    }
    const char *partial = count ? words[count - 1] : "";
    if (awaiting) {
        offer_values(awaiting);
    } else if (*partial == '-') {
        offer_options(command);
    } else {
        if (count <= 1)
            offer_commands(commands);
        offer_operands(command, partial);
    }
    return fflush(stdout) != 0;
}
