/* What the Ruby tests share. RUBY_PREFIX names a Ruby other than the system's. */
#ifndef TESTS_RUNTIMES_RUBY_RUBY_H
#define TESTS_RUNTIMES_RUBY_RUBY_H

#include <stdlib.h>

#include "tests/support/test.h"

#define RUBY ruby_path()
#define WORKLOADS "tests/workloads/ruby/"
#define WORKLOAD(name) textf(WORKLOADS "%s", name)
#define EVERYTHING "'select':[{'table':'heaps'},{'table':'locks'},{'table':'threads'}]"

static inline const char *ruby_path(void)
{
    return getenv("RUBY_PREFIX") ? textf("%s/bin/ruby", getenv("RUBY_PREFIX")) : "ruby";
}

/* 301 for 3.1. */
static inline int ruby_version(void)
{
    static int version;
    if (!version)
        version = (int)strtol(
            RUN(RUBY, "--disable=gems,rubyopt", "-e", "print RUBY_VERSION[0, 3].tr('.', '0')").out,
            NULL, 10);
    return version;
}

/* Every Ruby that the test starts from here on loads the agent. */
static inline void ruby_load_agent(void)
{
    setenv("RUBYLIB", built("lib/gctop/ruby"), 1);
    setenv("RUBYOPT", "-rgctop", 1);
}

/* Connects to a Ruby that has no agent. */
static inline struct client *ruby_from_outside(struct child *ruby)
{
    START(built("libexec/gctop/attach-outside"), "--listen", child_pid(ruby));
    return client_connect(ruby->pid);
}

/* The figures that the workload prints under this label. */
static inline json_t *ruby_hear(struct child *ruby, const char *label)
{
    return at(parse_lines(textf("%s\n", child_expect(ruby, textf("%s ", label)))), "0");
}

static inline json_t *ruby_poll(struct client *client, bool deep)
{
    return client_poll(client, "{'deep':%s," EVERYTHING "}", deep ? "true" : "false");
}

static inline double ruby_gauge(json_t *snapshot, const char *name, const char *field)
{
    return number_at(ROW(snapshot, "gauges", "name", name), field);
}

/* Closes the workload's input, and returns the agent's last word. */
static inline json_t *ruby_final(struct child *ruby, struct client *client)
{
    child_finish(ruby);
    json_t *snapshot = client_read(client);
    assert_true(json_is_true(at(snapshot, "final")));
    return snapshot;
}

#endif
