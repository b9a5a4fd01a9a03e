/* libgctop's one agent and its server, which all parts of the library share, and their forks. */
#ifndef PROBE_LIBRARY_H
#define PROBE_LIBRARY_H

#include <pthread.h>

#include "runtime/probe/profiles/stack_store.h"
#include "runtime/probe/server/server.h"

struct library {
    struct agent agent;
    struct collector collector;
    struct stack_store stacks;
    atomic_bool deep, has_untimed_collections;

    /* Guards the agent's metadata, the declarations and what follows. */
    pthread_mutex_t mutex;
    struct server *server;
    bool serving;
    bool inherited; /* the counters are still the parent's */
};

extern struct library library;

/* Starts the clock, and makes the library safe to fork. Before the first use of a mutex of ours. */
void library_start(void);
/*
 * Locks the mutex for a declaration and returns true; or returns false, with the mutex free, since
 * the hello has already been sent.
 */
bool library_lock_to_declare(void);
/* Copies a text that may be NULL, or the copy itself. */
const char *library_copy_text(char copy[static MAX_TEXT_BYTES], const char *text);
/* Declares a column in a table whose array has room for `most`. Returns it, or a negative errno. */
int library_add_column(struct table *table, size_t most, const struct gctop_field *field);

#endif
