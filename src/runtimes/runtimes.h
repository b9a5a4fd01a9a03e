/* The list of runtimes, and the questions that are put to all of them. */
#ifndef SRC_RUNTIMES_RUNTIMES_H
#define SRC_RUNTIMES_RUNTIMES_H

#include "src/base/problem.h"
#include "src/runtimes/runtime.h"

/* It ends with NULL. */
extern const struct runtime *const runtimes[];

/* The last way into every process, and its name for --agent. */
extern const struct way_in outside_way;
#define OUTSIDE_AGENT "outside"

/* The runtime of that name, in any letter case, or NULL. */
const struct runtime *runtimes_find(const char *name);
/* The rules of the runtime of that name, or NULL. */
const struct rule_set *runtimes_rules(const char *name);
/* The runtime that a process runs, by its executable or by what it has mapped; or NULL. */
const struct runtime *runtimes_recognise(pid_t pid);
/* The runtime that is compiled into this executable, or NULL. */
const struct runtime *runtimes_of_program(const char *executable);
/* What its users call it, where its runtime can tell: a main class, or the name of a node. */
bool runtimes_identify(pid_t pid, char name[static MAX_NAME_BYTES]);
/* Why no agent can get into this executable, or into that of this process; or NULL. */
const char *runtimes_obstacle(const char *executable);
const char *runtimes_obstacle_in(pid_t pid);
bool runtimes_await_agent(pid_t pid);
/* Whether an agent in the process decided not to run, and why. */
bool runtimes_stood_down(pid_t pid, struct problem *reason);
/* Whether --agent takes this name. */
bool runtimes_check_agent(const char *name, struct problem *problem);
/* Prepares this process to become a command under one agent, or under all if `only` is NULL. */
bool runtimes_instrument(const char *only, const char *executable, char *const *command,
                         struct problem *problem);

#endif
