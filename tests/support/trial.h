/*
 * Puts an agent through a fault. The fault is inflicted and lifted several times over, and the
 * agent must then serve a monitor, with no more descriptors or threads and hardly more memory than
 * after the first time. The program then exits under the fault, and must do so as it does bare.
 */
#ifndef TESTS_SUPPORT_TRIAL_H
#define TESTS_SUPPORT_TRIAL_H

#include <sys/resource.h>

#include "tests/support/steady.h"

enum { TRIAL_MAX_HELD = 100 };

struct trial {
    const struct steady *steady;
    struct child *host;
    pid_t server; /* the host, or the helper that answers for it */
    unsigned seed;
    /* What the fault holds until it is lifted. */
    int fds[TRIAL_MAX_HELD];
    size_t fd_count;
    struct child *monitor;
    struct rlimit files;
    int round;
};

struct fault {
    int rounds;
    void (*inflict)(struct trial *trial);
    /* Both optional. The first runs before the program starts. */
    void (*prepare)(struct trial *trial);
    void (*lift)(struct trial *trial);
};

void trial_run(const struct steady *steady, const struct fault *fault);

/* A connection to the agent; after trial_greet, its hello has been read. */
int trial_dial(const struct trial *trial);
int trial_greet(const struct trial *trial);
/* Keeps a descriptor open until the fault is lifted, and returns it. */
int trial_hold(struct trial *trial, int fd);
/* The next line as JSON, or NULL once the agent has hung up. It reads no further than that. */
json_t *trial_receive(int fd);
json_t *trial_ask(int fd, const char *poll);

#endif
