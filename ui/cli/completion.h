/* `gctop --complete WORD... PARTIAL`, on which the completion of both shells is built. */
#ifndef UI_CLI_COMPLETION_H
#define UI_CLI_COMPLETION_H

#include "ui/cli/commands.h"

/*
 * Prints what may follow `gctop WORD...`, as lines of "WORD<tab>MEANING"; then perhaps ":files", or
 * else ":command N" if the Nth word starts another program's command line. `commands` ends with
 * NULL, and its first is the one that needs no word.
 */
int completion_print(const struct command *const *commands, int count, char **words);

#endif
