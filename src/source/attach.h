/* Runs a runtime's attach program; runtimes.h has its contract. */
#ifndef SRC_SOURCE_ATTACH_H
#define SRC_SOURCE_ATTACH_H

#include "src/runtimes/runtimes.h"
#include "src/source/source.h"

struct attach;

/*
 * Sets `fd` to the connection on which the program may speak the protocol. `done` is called once
 * it has ended, with NULL if it succeeded. Returns NULL on a problem.
 */
struct attach *attach_start(struct source *source, const struct runtime *runtime, pid_t pid,
                            int *fd, void (*done)(struct source *source, const char *problem),
                            struct problem *problem);
/* Lets a program that is still running go on unheard. Not after `done`. */
void attach_abandon(struct attach *attach);

#endif
