/*
 * A terminal for a command whose output the monitor shows. A process of its own reads it, so the
 * command never blocks in a write, not even while the monitor is stopped. What the monitor is too
 * slow to take is dropped, the oldest first.
 */
#ifndef SRC_SOURCE_OUTPUT_RELAY_H
#define SRC_SOURCE_OUTPUT_RELAY_H

#include <stdbool.h>
#include <sys/types.h>

struct output_relay {
    pid_t pid;
    int terminal; /* for the command to write to */
    int output;   /* for the monitor to read from */
};

/* The caller closes both descriptors. False with errno set. */
bool output_relay_start(struct output_relay *relay);
void output_relay_stop(struct output_relay *relay);

#endif
