/* What the native agent's tests share. */
#ifndef TESTS_RUNTIMES_NATIVE_SUPPORT_H
#define TESTS_RUNTIMES_NATIVE_SUPPORT_H

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/test.h"

#define WORKLOAD(name) built("tests/workloads/native/" name)
#define WATCHED(...) START(GCTOP, "run", "--", __VA_ARGS__)
#define CLASS(snapshot, name) ROW(snapshot, "lock_classes", "class", name)

static inline pid_t expect_pid(struct child *child, const char *label)
{
    return (pid_t)strtol(child_expect(child, label), NULL, 10);
}

static inline double expect_number(struct child *child, const char *label)
{
    return strtod(child_expect(child, label), NULL);
}

static inline struct client *connect_when_ready(struct child *child)
{
    child_expect(child, "ready");
    return client_connect(child->pid);
}

static inline json_t *snapshot_when_ready(struct child *child)
{
    return client_poll(connect_when_ready(child), "{}");
}

/* The first class whose name starts so; the test fails if there is none. */
static inline json_t *class_from(json_t *snapshot, const char *start)
{
    size_t index;
    json_t *row;
    json_array_foreach (at(snapshot, "lock_classes"), index, row)
        if (strncmp(string_at(row, "class"), start, strlen(start)) == 0)
            return row;
    fail_msg("no class starts with %s", start);
    return NULL;
}

static inline void expect_final(struct client *client)
{
    json_t *final = at(client_read(client), "final");
    assert_true(json_is_true(final));
}

static inline pid_t server_pid(const struct client *client)
{
    struct ucred peer = {0};
    getsockopt(client->fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    assert_true(peer.pid > 0);
    return peer.pid;
}

static inline bool is_running(pid_t pid)
{
    return *file_text(textf("/proc/%d/cmdline", pid));
}

static inline bool has_socket(pid_t pid)
{
    return access(client_path(pid), F_OK) == 0;
}

/* All that `gctop PID` prints, which says why there is no agent whether or not it finds a view. */
static inline const char *explanation(const struct child *child)
{
    struct result result = RUN(GCTOP, "-b", "-n1", child_pid(child));
    return textf("%s%s", result.out, result.err);
}

/* The final snapshots of a batch run in JSON. */
static inline json_t *finals(struct result result)
{
    json_t *found = test_keep(json_array()), *line;
    size_t index;
    json_t *lines = parse_lines(result.out);
    json_array_foreach (lines, index, line)
        if (json_is_true(at(line, "final")))
            json_array_append(found, line);
    return found;
}

#define FOLLOW(...) finals(RUN(GCTOP, "-b", "--format", "json", __VA_ARGS__))

#endif
