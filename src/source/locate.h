/* Finding an agent's socket, connecting to it, and checking who answers. */
#ifndef SRC_SOURCE_LOCATE_H
#define SRC_SOURCE_LOCATE_H

#include <jansson.h>

#include "src/base/problem.h"
#include "src/base/process.h"

enum { MAX_SOCKET_PATH_BYTES = 107 };

/* A connected descriptor, or -1. */
int locate_path(const char *path, struct problem *problem);

/*
 * The listening sockets called NUMBER.sock in a process's network namespace: a new object with
 * an array of paths under each number.
 */
json_t *locate_listeners(pid_t pid);
/*
 * Connects to a process's agent, given the listeners of its namespace. Returns -1 with no problem
 * if it has none. `folder`, unless NULL, is the only place to look.
 */
int locate_agent(const struct process *process, const json_t *listeners, const char *folder,
                 struct problem *problem);
/* The same for one process, in any folder. */
int locate_process(pid_t pid, struct problem *problem);
/* The process that holds the other end of a connection, or 0. */
pid_t locate_peer(int fd);
/* The process on this machine that a connection speaks for, given its hello's pid; or 0. */
pid_t locate_subject(int fd, pid_t claimed_pid);

#endif
