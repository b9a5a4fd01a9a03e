/* The rules about what the VM has a fixed number of: processes, atoms and ports. */
#ifndef RUNTIMES_ERLANG_COUNTS_H
#define RUNTIMES_ERLANG_COUNTS_H

#include "src/advice/rule_context.h"

void check_erlang_process_growth(struct rule_context *context);
void check_erlang_atom_growth(struct rule_context *context);
void check_erlang_limit(struct rule_context *context);

#endif
