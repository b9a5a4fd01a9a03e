/* A JVM: how it is recognised, made to load the agent as it starts, and attached to. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/java_options.h"
#include "src/base/environment.h"
#include "src/base/problem.h"
#include "src/base/process.h"
#include "src/runtimes/jvm/rules.h"
#include "src/runtimes/runtime.h"

static void instrument(const struct launch_request *request)
{
    const char *agent = request->agent;
    /* Without the native agent there is no runtime/jvm/launch to look at each JVM as it starts. */
    if (request->alone && java_options_forbid_agents())
        return;
    /* The JVM would end the path at an equals sign, and refuse to start without the agent. */
    if (strchr(agent, '='))
        return;
    /* It splits this variable at spaces outside quotes, and knows no escapes. */
    const char *quote = strchr(agent, '"') ? "'" : strpbrk(agent, " \t\n'") ? "\"" : "";
    if (*quote && strchr(agent, *quote))
        return;
    char *option = must_format("%s-agentpath:%s%s", quote, agent, quote);
    environment_prepend("JAVA_TOOL_OPTIONS", option, ' ');
    free(option);
}

static bool takes_value(const char *option)
{
    static const char *const options[] = {"-cp",
                                          "-classpath",
                                          "--class-path",
                                          "-p",
                                          "--module-path",
                                          "--upgrade-module-path",
                                          "--add-modules",
                                          "--add-opens",
                                          "--add-exports",
                                          "--add-reads",
                                          "--limit-modules",
                                          "--patch-module",
                                          "--enable-native-access",
                                          "--source"};
    for (size_t i = 0; i < LENGTH(options); i++)
        if (strcmp(option, options[i]) == 0)
            return true;
    return false;
}

/* The first argument that is no option: a main class, a jar, a source file or a module's class. */
static bool identify(pid_t pid, char name[static MAX_NAME_BYTES])
{
    char **arguments = process_arguments(pid), **at = arguments;
    bool is_java = at && *at && strcmp(basename(*at++), "java") == 0;
    while (is_java && *at && (**at == '-' || **at == '@'))
        at += takes_value(*at) && at[1] ? 2 : 1;
    bool found = is_java && *at;
    if (found)
        snprintf(name, MAX_NAME_BYTES, "%s", basename(*at));
    free(arguments);
    return found;
}

const struct runtime jvm_runtime = {
    .name = "jvm",
    .rules = &jvm_rules,
    .executables = {"java", "jsvc"},
    .libraries = {"libjvm.so"},
    .launcher_library = "libjli.so",
    .agent = "libgctop-jvm.so",
    .identify = identify,
    .instrument = instrument,
    .ways_in = {{.program = "attach-jvm", .injects = true}},
};
