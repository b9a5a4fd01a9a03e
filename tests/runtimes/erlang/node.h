/* Erlang nodes for the tests: they run lab.erl, on the OTP under $ERLANG_PREFIX or else PATH's. */
#ifndef TESTS_RUNTIMES_ERLANG_NODE_H
#define TESTS_RUNTIMES_ERLANG_NODE_H

#include "tests/support/test.h"

#define COOKIE "test-only-cookie"
#define ATTACH built("libexec/gctop/attach-erlang")

/* A program of that OTP, such as "escript". */
const char *otp_program(const char *name);
/* A port on loopback that is free. */
const char *free_port(void);
/* Starts an epmd on a port of its own, which the nodes of this test then use. */
void epmd_start(void);

/* Runs erl with these arguments, behind the words of `before`, until lab is ready. */
struct child *node_start(const char *const *before, const char *const *arguments);
/* Under `gctop run`; and distributed on loopback, with no agent yet. Both take more arguments. */
#define NODE_RUN(...) node_start(ARGV(GCTOP, "run", "--"), ARGV(__VA_ARGS__))
#define DISTRIBUTED                                                                                \
    "-name", "lab@127.0.0.1", "-start_epmd", "false", "-kernel", "inet_dist_use_interface",        \
        "{127,0,0,1}"
#define NODE_DISTRIBUTED(...)                                                                      \
    (epmd_start(), node_start(NULL, ARGV(DISTRIBUTED, "-setcookie", COOKIE, __VA_ARGS__)))

/* The value of Erlang expressions, as ~p prints it. Variables stay bound. */
const char *node_eval(struct child *node, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
double node_number(struct child *node, const char *expression);
bool node_says(struct child *node, const char *expression);
/* Injects the agent and connects to it. */
struct client *node_attach(struct child *node);
/* That it has printed nothing but lab's answers. */
void assert_log_empty(struct child *node);

/* The first snapshot in which that table was read after this call began, and whole. */
json_t *poll_fresh(struct client *client, const char *table, const char *poll);

#endif
