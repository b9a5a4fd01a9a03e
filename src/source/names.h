/* The processes that a TARGET stands for, by pid or by name. */
#ifndef SRC_SOURCE_NAMES_H
#define SRC_SOURCE_NAMES_H

#include "src/base/problem.h"
#include "src/runtimes/runtime.h"

bool names_is_pid(const char *target);
/* The process with that id, or whose thread has it; or 0 with a problem. */
pid_t names_read_pid(const char *target, struct problem *problem);
/* Whether it is no pid, no existing path, and does not look like a path. */
bool names_is_name(const char *target);
/*
 * The processes with that program name, title, main class or node name, but for those whose
 * ancestor has it too. Failing those, the ones with it as a word of their title. Arguments never
 * count. The list ends with 0, and the caller frees it.
 */
pid_t *names_find(const char *name);
/* The only one; or 0, with a problem that lists them if there are several. */
pid_t names_find_one(const char *name, struct problem *problem);
/* What a process would be called as a service: a name that stays the same after a restart. */
const char *names_of_service(pid_t pid, char name[static MAX_NAME_BYTES]);

#endif
