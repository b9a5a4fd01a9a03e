#include "src/runtimes/jvm/jvm.h"

#include <stdlib.h>
#include <string.h>

#include "src/runtimes/runtimes.h"

void jvm_instrument(const char *agent, bool alone)
{
    (void)alone;
    /* The JVM would end the path at an equals sign, and refuse to start without the agent. */
    if (strchr(agent, '='))
        return;
    /* It splits this variable at spaces outside quotes, and knows no escapes. */
    const char *quote = strchr(agent, '"') ? "'" : strpbrk(agent, " \t\n'") ? "\"" : "";
    if (*quote && strchr(agent, *quote))
        return;
    char *option = must_format("%s-agentpath:%s%s", quote, agent, quote);
    runtimes_prepend("JAVA_TOOL_OPTIONS", option, ' ');
    free(option);
}
