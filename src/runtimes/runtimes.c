#include "src/runtimes/runtimes.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/stand_down.h"
#include "src/base/prefix.h"
#include "src/base/process.h"

extern const struct runtime erlang_runtime, jvm_runtime, ruby_runtime, python_runtime, go_runtime,
    native_runtime;

const struct runtime *const runtimes[] = {
    &erlang_runtime, &jvm_runtime,    &ruby_runtime, &python_runtime,
    &go_runtime,     &native_runtime, NULL};

const struct way_in outside_way = {.program = "attach-outside"};

const struct runtime *runtimes_find(const char *name)
{
    const struct runtime *const *runtime = runtimes;
    while (*runtime && strcasecmp((*runtime)->name, name) != 0)
        runtime++;
    return *runtime;
}

static bool matches(const char *const patterns[MAX_PATTERNS], const char *path)
{
    for (size_t i = 0; i < MAX_PATTERNS && patterns[i]; i++)
        if (fnmatch(patterns[i], basename(path), 0) == 0)
            return true;
    return false;
}

static bool find_by_library(void *found, const char *path)
{
    const struct runtime *const *runtime = runtimes;
    while (*runtime && !matches((*runtime)->libraries, path))
        runtime++;
    return (*(const struct runtime **)found = *runtime);
}

const struct rule_set *runtimes_rules(const char *name)
{
    const struct runtime *runtime = runtimes_find(name);
    return runtime ? runtime->rules : NULL;
}

const struct runtime *runtimes_of_program(const char *executable)
{
    const struct runtime *const *runtime = runtimes;
    while (*runtime && !((*runtime)->is_its_program && (*runtime)->is_its_program(executable)))
        runtime++;
    return *runtime;
}

const struct runtime *runtimes_recognise(pid_t pid)
{
    char path[PATH_MAX];
    /* Another user's executable is hidden, but the first word of its command is not. */
    if (!*process_executable(pid, path, sizeof path))
        procfs_read(path, sizeof path, "/proc/%d/cmdline", procfs_live_thread(pid));
    for (const struct runtime *const *runtime = runtimes; *runtime; runtime++)
        if (matches((*runtime)->executables, path))
            return *runtime;
    const struct runtime *found = NULL;
    process_find_mapping(pid, find_by_library, &found);
    snprintf(path, sizeof path, "/proc/%d/exe", procfs_live_thread(pid));
    return found ? found : runtimes_of_program(path);
}

bool runtimes_identify(pid_t pid, char name[static MAX_NAME_BYTES])
{
    const struct runtime *runtime = runtimes_recognise(pid);
    return runtime && runtime->identify && runtime->identify(pid, name);
}

const char *runtimes_obstacle(const char *executable)
{
    const char *why = NULL;
    for (const struct runtime *const *runtime = runtimes; *runtime && !why; runtime++)
        why = (*runtime)->obstacle ? (*runtime)->obstacle(executable, &(bool){false}) : NULL;
    return why;
}

bool runtimes_await_agent(pid_t pid)
{
    for (const struct runtime *const *runtime = runtimes; *runtime; runtime++)
        if ((*runtime)->awaits_agent && (*runtime)->awaits_agent(pid))
            return true;
    return false;
}

static bool find_stand_down_note(void *reason, const char *path)
{
    static const char prefix[] = "/memfd:" STAND_DOWN_PREFIX;
    if (strncmp(path, prefix, strlen(prefix)) != 0)
        return false;
    problem_set(reason, "%s", path + strlen(prefix));
    return true;
}

bool runtimes_stood_down(pid_t pid, struct problem *reason)
{
    return process_find_mapping(pid, find_stand_down_note, reason);
}

const char *runtimes_obstacle_in(pid_t pid)
{
    char executable[32];
    snprintf(executable, sizeof executable, "/proc/%d/exe", procfs_live_thread(pid));
    return runtimes_obstacle(executable);
}

/* The path of its agent, to be freed; NULL if the build left it out. */
static char *installed_agent(const struct runtime *runtime)
{
    char *agent = runtime->agent ? prefix_path("lib/gctop", runtime->agent) : NULL;
    if (agent && access(agent, R_OK) == 0)
        return agent;
    free(agent);
    return NULL;
}

bool runtimes_check_agent(const char *name, struct problem *problem)
{
    const struct runtime *chosen = runtimes_find(name);
    if (chosen && chosen->agent) {
        char *agent = prefix_path("lib/gctop", chosen->agent);
        bool installed = access(agent, R_OK) == 0;
        problem_set(problem, "the %s agent is not installed (%s): see `make setup all`",
                    chosen->name, agent);
        free(agent);
        return installed;
    }
    problem_set(problem, "there is no agent called \"%s\"; the choices are none %s", name,
                OUTSIDE_AGENT);
    for (const struct runtime *const *runtime = runtimes; *runtime; runtime++)
        if ((*runtime)->agent)
            problem_set(problem, "%s %s", problem->text, (*runtime)->name);
    return strcasecmp(name, "none") == 0 || strcasecmp(name, OUTSIDE_AGENT) == 0;
}

static const char **add_launchers(const char **next, const struct runtime *runtime)
{
    for (size_t i = 0; i < MAX_PATTERNS && runtime->executables[i]; i++)
        *next++ = runtime->executables[i];
    if (runtime->launcher_library)
        *next++ = runtime->launcher_library;
    return next;
}

static bool would_harm(const struct runtime *runtime, const char *executable)
{
    bool harmful = false;
    return runtime->obstacle && runtime->obstacle(executable, &harmful) && harmful;
}

bool runtimes_instrument(const char *only, const char *executable, char *const *command,
                         struct problem *problem)
{
    if (only && !runtimes_check_agent(only, problem))
        return false;
    char *agents[LENGTH(runtimes)] = {0};
    const char *covered[LENGTH(runtimes) * (MAX_PATTERNS + 1)] = {0}, **next = covered;
    for (size_t i = 0; runtimes[i]; i++) {
        if (!only || runtimes[i] == runtimes_find(only))
            agents[i] = installed_agent(runtimes[i]);
        if (agents[i])
            next = add_launchers(next, runtimes[i]);
    }
    for (size_t i = 0; runtimes[i]; i++) {
        if (agents[i] && !would_harm(runtimes[i], executable))
            runtimes[i]->instrument(&(struct launch_request){.agent = agents[i],
                                                             .executable = executable,
                                                             .command = command,
                                                             .alone = only,
                                                             .covered = covered});
        free(agents[i]);
    }
    return true;
}
