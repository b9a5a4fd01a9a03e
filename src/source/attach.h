/* Runs the program of a way in; src/runtimes/runtime.h has its contract. */
#ifndef SRC_SOURCE_ATTACH_H
#define SRC_SOURCE_ATTACH_H

#include "src/runtimes/runtime.h"
#include "src/source/state.h"

struct attach;

struct attach_request {
    const struct way_in *way;
    pid_t pid;
    const char *note; /* why no better way was taken, or "" */
    /* Called once the program has ended, with NULL if it succeeded. */
    void (*done)(void *context, const char *problem);
    void *context;
};

/* Sets `fd` to the connection on which the program may speak the protocol. NULL on a problem. */
struct attach *attach_start(const struct source *source, const struct attach_request *request,
                            int *fd, struct problem *problem);
/* Lets a program that still runs go on, with no call of `done`. Not after `done`. */
void attach_abandon(struct attach *attach);

#endif
