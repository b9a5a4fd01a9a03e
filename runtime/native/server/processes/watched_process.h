/* A watched process and its shared-memory counters, from registration to exit. */
#ifndef NATIVE_WATCHED_PROCESS_H
#define NATIVE_WATCHED_PROCESS_H

#include <sys/socket.h>

#include "runtime/common/native_launch.h"
#include "runtime/native/server/tables/snapshot.h"
#include "runtime/probe/server/server.h"

struct watched_process {
    pid_t pid;
    uid_t uid;
    bool is_command, has_had_children;
    bool is_chosen; /* by --agent native, so no outside reader takes it */
    int pidfd;      /* when it is readable, the caller sets `exit_is_known` */
    int maps;       /* of the program that made the region; -1 if that cannot be watched */
    bool exit_is_known, replaced;
    uint64_t known_since_ns, checked_ns;
    struct region *region;
    size_t lock_slots;
    struct view *view; /* NULL until it is served */
    struct server *server;
    pid_t outside_agent; /* that serves it in our place, or 0 */
};

/* Leaves the descriptor open. False if it is no region. */
bool watched_process_open(struct watched_process *process, struct ucred sender,
                          const struct launch *launch, int region_fd);
/*
 * Starts to serve it if the time has come. Returns the milliseconds until it next needs this call,
 * or -1 if it has become another program.
 */
int watched_process_check(struct watched_process *process);
/* For a process that serves itself, through libgctop. */
void watched_process_send_locks(struct watched_process *process, int connection);
/* Sends the final figures of what it was served as, and gives up its socket. */
void watched_process_stop_serving(struct watched_process *process, bool exited);
/* Sends its final figures, if it is served or should have been, and frees it. */
void watched_process_close(struct watched_process *process, bool exited);

#endif
