#include "tests/runtimes/erlang/node.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *otp_program(const char *name)
{
    const char *prefix = getenv("ERLANG_PREFIX");
    return prefix ? textf("%s/bin/%s", prefix, name) : name;
}

const char *free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    close(fd);
    return textf("%d", ntohs(address.sin_port));
}

void epmd_start(void)
{
    setenv("ERL_EPMD_PORT", free_port(), 1);
    START(otp_program("epmd"), "-address", "127.0.0.1");
    UNTIL(RUN(otp_program("epmd"), "-names").status == 0);
}

static size_t append(const char **argv, size_t count, const char *const *words)
{
    for (; words && *words; words++)
        argv[count++] = *words;
    return count;
}

struct child *node_start(const char *const *before, const char *const *arguments)
{
    const char *argv[64] = {0};
    size_t count = append(argv, 0, before);
    count = append(argv, count,
                   ARGV(otp_program("erl"), "-noshell", "+S", "2:2", "+sbwt", "none", "+sbwtdcpu",
                        "none", "+sbwtdio", "none", "-pa", built("tests/workloads/erlang")));
    append(argv, append(argv, count, arguments), ARGV("-s", "lab", "main"));
    setenv("HOME", scratch(""), 1);
    setenv("ERL_CRASH_DUMP", scratch("crash.dump"), 1);
    struct child *node = child_start(argv);
    child_expect(node, "ready");
    return node;
}

const char *node_eval(struct child *node, const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    child_send(node, line);
    return child_expect(node, "= ");
}

double node_number(struct child *node, const char *expression)
{
    char *end;
    double number = strtod(node_eval(node, "%s", expression), &end);
    assert_string_equal(end, "");
    return number;
}

bool node_says(struct child *node, const char *expression)
{
    return strcmp(node_eval(node, "%s", expression), "true") == 0;
}

struct client *node_attach(struct child *node)
{
    struct result attach = RUN(ATTACH, child_pid(node));
    assert_string_equal(attach.err, "");
    assert_int_equal(attach.status, 0);
    return client_connect(node->pid);
}

void assert_log_empty(struct child *node)
{
    node_eval(node, "logger_std_h:filesync(default)");
    assert_string_equal(file_text(node->err_path), "");
    char *output = file_text(node->out_path);
    for (const char *line; (line = strsep(&output, "\n"));)
        if (*line && strcmp(line, "ready") != 0 && strncmp(line, "= ", 2) != 0)
            fail_msg("the node logged: %s\n%s", line, output);
}

static bool is_fresh(json_t *snapshot, const char *table, double most_ns)
{
    json_t *about = at(snapshot, textf("about/%s", table)), *row;
    size_t index;
    json_array_foreach (at(snapshot, table), index, row)
        if (json_number_value(at(row, "age_ns")) > most_ns ||
            (strcmp(table, "heaps") == 0 && !at(row, "name")))
            return false;
    return (at(about, "sums") || at(about, "counted_ns")) &&
           json_number_value(at(about, "age_ns")) <= most_ns;
}

json_t *poll_fresh(struct client *client, const char *table, const char *poll)
{
    json_t *snapshot;
    double began = test_now(), elapsed;
    UNTIL((elapsed = test_now() - began,
           is_fresh(snapshot = client_poll(client, "%s", poll), table, elapsed * 1e9)));
    return snapshot;
}
