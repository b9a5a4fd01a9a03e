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

static inline bool starts_with(json_t *row, const char *key, const char *start)
{
    const char *text = json_string_value(at(row, key));
    return text && strncmp(text, start, strlen(start)) == 0;
}

/* The first row whose text starts so; the test fails if there is none. */
static inline json_t *row_from(json_t *snapshot, const char *table, const char *key,
                               const char *start)
{
    size_t index;
    json_t *row;
    json_array_foreach (at(snapshot, table), index, row)
        if (starts_with(row, key, start))
            return row;
    fail_msg("no %s starts with %s in %s", key, start, json_dumps(at(snapshot, table), 0));
    return NULL;
}

static inline json_t *class_from(json_t *snapshot, const char *start)
{
    return row_from(snapshot, "lock_classes", "class", start);
}

/* Over the rows whose site starts so. */
static inline double sum_from(json_t *snapshot, const char *table, const char *site,
                              const char *field)
{
    size_t index;
    json_t *row;
    double sum = 0;
    json_array_foreach (at(snapshot, table), index, row)
        sum += starts_with(row, "site", site) ? json_number_value(at(row, field)) : 0;
    return sum;
}

static inline const char *stack_text(json_t *row)
{
    return test_defer(free, json_dumps(at(row, "stack"), 0));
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
