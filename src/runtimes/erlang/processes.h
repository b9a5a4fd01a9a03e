/* The rules about single processes that fall behind or keep failing. */
#ifndef RUNTIMES_ERLANG_PROCESSES_H
#define RUNTIMES_ERLANG_PROCESSES_H

#include "src/advice/rule_context.h"

void check_erlang_mailbox(struct rule_context *context);
void check_erlang_backlog(struct rule_context *context);
void check_erlang_restarts(struct rule_context *context);

#endif
