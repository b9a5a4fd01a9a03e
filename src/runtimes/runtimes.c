#include "src/runtimes/runtimes.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/prefix.h"
#include "src/base/process.h"
#include "src/runtimes/erlang/erlang.h"
#include "src/runtimes/jvm/jvm.h"
#include "src/runtimes/native/native.h"
#include "src/runtimes/ruby/ruby.h"

const struct runtime runtimes[] = {
    {"erlang", {"beam.smp", "beam.*.smp"}, "erlang-agent.etf", erlang_instrument, true},
    {"jvm", {"java", "jsvc"}, "libgctop-jvm.so", jvm_instrument, true, NULL, "libjli.so"},
    {"ruby", {"ruby", "ruby[0-9]*"}, "ruby/gctop.so", ruby_instrument},
    {"native", .agent = "libgctop-native.so", .instrument = native_instrument,
     .obstacle = native_obstacle, .awaits_agent = native_awaits_agent},
    {0},
};

const struct runtime *runtimes_recognise(pid_t pid)
{
    char path[PATH_MAX];
    /* Another user's executable is hidden, but the first word of its command is not. */
    if (!*process_executable(pid, path, sizeof path))
        process_file(path, sizeof path, "/proc/%d/cmdline", pid);
    for (const struct runtime *runtime = runtimes; runtime->name; runtime++)
        for (size_t i = 0; i < LENGTH(runtime->executables) && runtime->executables[i]; i++)
            if (fnmatch(runtime->executables[i], basename(path), 0) == 0)
                return runtime;
    return NULL;
}

const char *runtimes_obstacle(const char *executable)
{
    const char *why = NULL;
    for (const struct runtime *runtime = runtimes; runtime->name && !why; runtime++)
        why = runtime->obstacle ? runtime->obstacle(executable, &(bool){false}) : NULL;
    return why;
}

bool runtimes_await_agent(pid_t pid)
{
    for (const struct runtime *runtime = runtimes; runtime->name; runtime++)
        if (runtime->awaits_agent && runtime->awaits_agent(pid))
            return true;
    return false;
}

static bool would_harm(const struct runtime *runtime, const char *executable)
{
    bool harmful = false;
    return runtime->obstacle && runtime->obstacle(executable, &harmful) && harmful;
}

bool runtimes_instrument(const char *only, const char *executable, struct problem *problem)
{
    bool found = !only || strcasecmp(only, "none") == 0;
    problem_set(problem, "there is no agent called \"%s\"; the choices are none", only ? only : "");
    for (const struct runtime *runtime = runtimes; runtime->name; runtime++) {
        problem_set(problem, "%s %s", problem->text, runtime->name);
        if (only && strcasecmp(only, runtime->name) != 0)
            continue;
        char *agent = prefix_path("lib/gctop", runtime->agent);
        found = access(agent, R_OK) == 0 || !only;
        if (access(agent, R_OK) != 0)
            problem_set(problem, "the %s agent is not installed (%s): see `make setup all`",
                        runtime->name, agent);
        else if (!would_harm(runtime, executable))
            runtime->instrument(agent, only);
        free(agent);
        if (only)
            break;
    }
    return found;
}

void runtimes_prepend(const char *variable, const char *words, char separator)
{
    const char *old = getenv(variable);
    char *padded = must_format("%c%s%c", separator, old ? old : "", separator);
    char *wanted = must_format("%c%s%c", separator, words, separator);
    if (!strstr(padded, wanted)) {
        char *value = must_format("%s%.*s%s", words, old && *old, &separator, old ? old : "");
        setenv(variable, value, 1);
        free(value);
    }
    free(wanted);
    free(padded);
}
