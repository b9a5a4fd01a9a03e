/* A running BEAM as /proc shows it. Whatever fails here ends the program with one line. */
#ifndef ERLANG_ATTACH_NODE_H
#define ERLANG_ATTACH_NODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#include "runtime/common/procfs.h"

/* NUL-separated strings, as in /proc/PID/cmdline. */
struct strings {
    char *text;
    size_t size;
};

struct node {
    pid_t pid;
    struct procfs_status status;
    int proc, root; /* its folder in /proc, and its root folder */
    struct strings arguments, environment;
};

_Noreturn void node_fail(const struct node *node, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void node_open(struct node *node, pid_t pid);
/* A file of its folder in /proc, or NULL. */
FILE *node_file(const struct node *node, const char *name);
/* Joins its network, and gives up every right that its user lacks. */
void node_enter(const struct node *node);

/* The argument after a flag, if it is the only one; with `key`, the one after that word. */
const char *node_flag(const struct node *node, const char *flag);
const char *node_flag_key(const struct node *node, const char *flag, const char *key);
/* As node_flag, but NULL if the flag is given twice with one argument or none. */
const char *node_sole_flag(const struct node *node, const char *flag);
bool node_has_flag(const struct node *node, const char *flag);
const char *node_variable(const struct node *node, const char *name);

#endif
