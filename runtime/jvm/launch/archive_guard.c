/*
 * Takes the agent out of JAVA_TOOL_OPTIONS before a JVM that would refuse it reads that variable.
 * This is linked into the native agent, which `gctop run` preloads into every descendant: no other
 * code of gctop's runs so early in a JVM that a script starts.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/java_options.h"
#include "runtime/common/stand_down.h"

#define VARIABLE "JAVA_TOOL_OPTIONS"

/* Defined only in the JDK's launchers. */
extern int JLI_Launch(void) __attribute__((weak, visibility("default")));

/* Returns false if the options, which it edits in place, do not name the agent. */
static bool remove_agent(char *options)
{
    char *start = NULL, *end = strstr(options, "/" AGENT_NAME);
    for (char *at = options; end && (at = strstr(at, "-agentpath:")) && at < end; at++)
        start = at;
    if (!start)
        return false;
    bool quoted = start > options && strchr("\"'", start[-1]);
    end += strlen("/" AGENT_NAME);
    end += quoted && *end;
    end += *end == ' ';
    memmove(start - quoted, end, strlen(end) + 1);
    return true;
}

__attribute__((constructor)) static void guard_archives(void)
{
    const char *given = JLI_Launch ? getenv(VARIABLE) : NULL;
    if (!given)
        return;
    int saved_errno = errno;
    char *options = strdup(given);
    if (options && remove_agent(options) && java_options_forbid_agents()) {
        if (*options)
            setenv(VARIABLE, options, 1);
        else
            unsetenv(VARIABLE);
        stand_down_note("jvm", "this JVM may write a class archive, which it refuses to do with an "
                               "agent loaded at the start");
    }
    free(options);
    errno = saved_errno;
}
