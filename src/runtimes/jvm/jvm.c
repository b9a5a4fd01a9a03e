/* A JVM: how it is recognised, made to load the agent as it starts, and attached to. */
#include <stdlib.h>
#include <string.h>

#include "src/base/environment.h"
#include "src/base/problem.h"
#include "src/runtimes/jvm/rules.h"
#include "src/runtimes/runtime.h"

static void instrument(const struct launch_request *request)
{
    const char *agent = request->agent;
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

const struct runtime jvm_runtime = {
    .name = "jvm",
    .rules = &jvm_rules,
    .executables = {"java", "jsvc"},
    .libraries = {"libjvm.so"},
    .launcher_library = "libjli.so",
    .agent = "libgctop-jvm.so",
    .instrument = instrument,
    .ways_in = {{.program = "attach-jvm", .injects = true}},
};
