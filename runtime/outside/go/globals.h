/*
 * Finds the runtime's globals in a program that may be stripped. The layout says which functions
 * refer to each; their references in this program vote for its address. A build whose structures
 * differ from the layout splits the vote, and is refused.
 */
#ifndef OUTSIDE_GO_GLOBALS_H
#define OUTSIDE_GO_GLOBALS_H

#include "runtime/outside/go/function_table.h"

/* `code` starts at the table's `text`. The program's data lies between the two addresses. */
bool go_globals_find(const struct go_function_table *table, struct bytes code, uint64_t data_start,
                     uint64_t data_end, uint64_t globals[static GO_GLOBAL_COUNT]);

#endif
