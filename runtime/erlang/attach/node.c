#include "runtime/erlang/attach/node.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/privileges.h"

enum { MAX_STRINGS_BYTES = 4 << 20 };

void node_fail(const struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "cannot attach to Erlang node %d: ", node->pid);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

static _Noreturn void fail_to_read(const struct node *node)
{
    if (errno == ENOENT || errno == ESRCH)
        node_fail(node, "there is no such process");
    node_fail(node, "%s; run gctop as the node's user, or as root", strerror(errno));
}

FILE *node_file(const struct node *node, const char *name)
{
    int fd = openat(node->proc, name, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : fdopen(fd, "r");
}

static struct strings read_strings(const struct node *node, const char *name)
{
    FILE *file = node_file(node, name);
    struct strings strings = {calloc(1, MAX_STRINGS_BYTES + 1), 0};
    if (!file || !strings.text)
        fail_to_read(node);
    strings.size = fread(strings.text, 1, MAX_STRINGS_BYTES, file);
    fclose(file);
    return strings;
}

void node_open(struct node *node, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *node = (struct node){.pid = pid, .proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (node->proc < 0 || (node->root = openat(node->proc, "root", O_PATH | O_CLOEXEC)) < 0)
        fail_to_read(node);
    node->arguments = read_strings(node, "cmdline");
    node->environment = read_strings(node, "environ");
    if (!procfs_status_at(node->proc, &node->status))
        node_fail(node, "there is no such process");
}

static void join_network(const struct node *node)
{
    struct stat ours, its;
    if (stat("/proc/self/ns/net", &ours) != 0 || fstatat(node->proc, "ns/net", &its, 0) != 0 ||
        ours.st_ino == its.st_ino)
        return;
    int network = openat(node->proc, "ns/net", O_RDONLY | O_CLOEXEC);
    if (network < 0 || setns(network, CLONE_NEWNET) != 0)
        node_fail(node, "it is in another network namespace; run gctop as root, or inside it");
    close(network);
}

/*
 * The node's arguments say which file holds its cookie, and its answers go through libei. Both are
 * its user's to choose, so root reads neither as root.
 */
void node_enter(const struct node *node)
{
    join_network(node);
    int error = privileges_drop(&node->status);
    if (error)
        node_fail(node, "cannot become its user: %s", strerror(error));
}

/* NULL after the last. */
static const char *next(const struct strings *strings, const char *string)
{
    const char *after = string ? string + strlen(string) + 1 : strings->text;
    return after < strings->text + strings->size ? after : NULL;
}

/* The next of a flag's values, or NULL. */
static const char *next_value(const struct node *node, const char *argument)
{
    const char *value = next(&node->arguments, argument);
    return value && value[0] != '-' ? value : NULL;
}

/* What follows -extra is the program's own. */
static const char *next_flag(const struct node *node, const char *from, const char *flag)
{
    while ((from = next(&node->arguments, from)) && strcmp(from, "-extra") != 0)
        if (strcmp(from, flag) == 0)
            return from;
    return NULL;
}

const char *node_flag(const struct node *node, const char *flag)
{
    for (const char *at = NULL; (at = next_flag(node, at, flag));) {
        const char *value = next_value(node, at);
        if (value && !next_value(node, value))
            return value;
    }
    return NULL;
}

const char *node_sole_flag(const struct node *node, const char *flag)
{
    int count = 0;
    for (const char *at = NULL; (at = next_flag(node, at, flag));) {
        const char *value = next_value(node, at);
        count += !value || !next_value(node, value);
    }
    return count == 1 ? node_flag(node, flag) : NULL;
}

bool node_has_flag(const struct node *node, const char *flag)
{
    return next_flag(node, NULL, flag) != NULL;
}

const char *node_flag_key(const struct node *node, const char *flag, const char *key)
{
    for (const char *at = NULL; (at = next_flag(node, at, flag));)
        for (const char *value = at; (value = next_value(node, value));)
            if (strcmp(value, key) == 0)
                return next_value(node, value);
    return NULL;
}

const char *node_variable(const struct node *node, const char *name)
{
    size_t length = strlen(name);
    for (const char *entry = NULL; (entry = next(&node->environment, entry));)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=' && entry[length + 1])
            return entry + length + 1;
    return NULL;
}
