/*
 * The `steady` workload of each of the five agents. It prints `ready`, works lightly in flat
 * memory until its input closes, prints `done` and exits with 7.
 */
#ifndef TESTS_SUPPORT_STEADY_H
#define TESTS_SUPPORT_STEADY_H

#include "tests/support/test.h"

enum agent_id { AGENT_PROBE, AGENT_ERLANG, AGENT_RUBY, AGENT_JVM, AGENT_NATIVE, AGENT_COUNT };

struct steady {
    const char *runtime; /* as its hello has it */
    const char *figure;  /* a counter in a snapshot, which grows while it is watched */
    const char *command; /* for the shell, with $BUILD and $SOURCE set */
};

extern const struct steady steadies[AGENT_COUNT];

/*
 * Starts it after the words of `before`, such as those of `gctop run`, and waits until it is ready.
 * With no words the libgctop workload serves no monitor either.
 */
struct child *steady_start(const struct steady *steady, const char *const *before);
/* Starts an Erlang node or a JVM with no agent, open to an attach. Its home is $HOME. */
struct child *steady_start_attachable(const struct steady *steady, const char *const *before);
/* Ends it. Its streams and status must be those of a bare run, but for the JVM's notices. */
void steady_finish(const struct steady *steady, struct child *child);
/* Runs a batch monitor, whose JSON must come to show the threads, and the figure growing. */
void steady_watch(const struct steady *steady, const char *const *monitor);
#define BATCH "-b", "--format", "json", "-d", "0.05"

/* A test for each agent: its state is the row of `steadies`. */
#define STEADY_TEST(function, id, name)                                                            \
    {                                                                                              \
#function " " name, function, test_setup, test_teardown, (void *)&steadies[id]             \
    }
#define STEADY_TESTS(function)                                                                     \
    STEADY_TEST(function, AGENT_PROBE, "libgctop"), STEADY_TEST(function, AGENT_ERLANG, "erlang"), \
        STEADY_TEST(function, AGENT_RUBY, "ruby"), STEADY_TEST(function, AGENT_JVM, "jvm"),        \
        STEADY_TEST(function, AGENT_NATIVE, "native")

#endif
