/* The commands. Each is one file, with its descriptor beside its handler. */
#ifndef UI_CLI_COMMANDS_H
#define UI_CLI_COMMANDS_H

#include "ui/options/options.h"

struct command {
    const char *name; /* NULL for the one that needs no word */
    /* Lines of "HOW TO CALL IT\tWHAT IT DOES\n". */
    const char *usage;
    const char *options; /* as options_parse takes them */
    int most_operands;
    bool takes_command; /* after -- */
    int (*run)(struct options *options);
};

#define TARGET_OPTIONS " delay deep agent cookie-file no-inject tree no-tree "
#define VIEW_OPTIONS " sort group filter limit ascii "
#define BATCH_OPTIONS " batch count format pane output "

extern const struct command watch_command, demo_command, run_command, list_command, record_command,
    report_command, diff_command, export_command;

#endif
