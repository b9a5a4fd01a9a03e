/* A BEAM: how it is recognised, made to load the agent as it starts, and attached to. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/environment.h"
#include "src/base/problem.h"
#include "src/base/process.h"
#include "src/runtimes/erlang/rules.h"
#include "src/runtimes/runtime.h"

/*
 * An -eval, because `-pa DIR -s MODULE` stops an embedded release from booting. erlexec splits
 * ERL_AFLAGS at spaces and strips quotes, so the expression has neither and the path is spelled
 * in bytes. An OTP older than the agent's would log that it cannot load it. The -- keeps the
 * user's own words out of the -eval.
 */
#define EVAL_HEAD "-eval catch[gctop_agent:launch(code:atomic_load(Code),Path)||Path<-[<<"
#define EVAL_TAIL                                                                                  \
    ">>],{ok,Bundle}<-[prim_file:read_file(Path)],{Otp,Code}<-[binary_to_term(Bundle)],"           \
    "Otp=<erlang:system_info(otp_release)] --"

static void instrument(const struct launch_request *request)
{
    const char *agent = request->agent;
    char *flags = must_format("%s%u", EVAL_HEAD, (unsigned char)*agent);
    while (*agent++) {
        char *longer = *agent ? must_format("%s,%u", flags, (unsigned char)*agent)
                              : must_format("%s%s", flags, EVAL_TAIL);
        free(flags);
        flags = longer;
    }
    environment_prepend("ERL_AFLAGS", flags, ' ');
    free(flags);
}

static const struct shortcut shortcuts[] = {
    {.key = "B",
     .table = "heaps",
     .column = "beam.mailbox",
     .hint = "backlog",
     .help = "Processes by the length of their mailbox"},
    {.key = "W",
     .table = "heaps",
     .column = "beam.reductions_per_s",
     .hint = "work",
     .help = "Processes by reductions a second"},
    {0},
};

/* The argument after a flag, or NULL. What follows -extra is the program's own. */
static const char *flag_value(char **arguments, const char *flag, const char *wanted)
{
    for (char **word = arguments; word && *word && word[1] && strcmp(*word, "-extra") != 0; word++)
        if (strcmp(*word, flag) == 0 && (!wanted || strcmp(word[1], wanted) == 0))
            return word[1];
    return NULL;
}

/* RabbitMQ names its node only as it boots, from a variable or else "rabbit". */
static bool identify(pid_t pid, char name[static MAX_NAME_BYTES])
{
    char **arguments = process_arguments(pid), *variable = NULL;
    const char *node = flag_value(arguments, "-name", NULL);
    if (!node)
        node = flag_value(arguments, "-sname", NULL);
    if (!node && flag_value(arguments, "-s", "rabbit")) {
        variable = process_variable(pid, "RABBITMQ_NODENAME");
        node = variable && *variable ? variable : "rabbit";
    }
    if (node)
        snprintf(name, MAX_NAME_BYTES, "%s", node);
    bool found = node != NULL;
    free(variable);
    free((void *)arguments);
    return found;
}

const struct runtime erlang_runtime = {
    .name = "erlang",
    .rules = &erlang_rules,
    .executables = {"beam.smp", "beam.*.smp"},
    .identify = identify,
    .agent = "erlang-agent.etf",
    .instrument = instrument,
    .shortcuts = shortcuts,
    .ways_in = {{.program = "attach-erlang", .injects = true}},
};
