#include "runtime/native/agent/process/exclusions.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/agent/stacks/modules.h"
#include "runtime/probe/api/probe.h"

#define SHELLS_AND_GCTOP "sh,ash,bash,dash,ksh,ksh93,mksh,zsh,fish,busybox,gctop"

static bool matches_any(const char *patterns, const char *name)
{
    while (*patterns) {
        char pattern[64] = "";
        size_t length = strcspn(patterns, ",");
        strncat(pattern, patterns, length < sizeof pattern ? length : 0);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        patterns += length + (patterns[length] == ',');
    }
    return false;
}

static int has_own_agent(struct dl_phdr_info *module, size_t size, void *patterns)
{
    return matches_any(patterns, basename(module->dlpi_name)) ||
           modules_note(module, PROBE_NOTE_OWNER, PROBE_NOTE_TYPE, &size);
}

bool exclusions_apply(const struct launch *launch)
{
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    const char *name = basename(path);
    if (matches_any(SHELLS_AND_GCTOP, name))
        return true;
    return !launch->alone && (matches_any(launch->patterns, name) ||
                              dl_iterate_phdr(has_own_agent, (void *)launch->patterns));
}
