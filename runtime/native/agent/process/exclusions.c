#include "runtime/native/agent/process/exclusions.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/agent/process/elf_note.h"
#include "runtime/probe/api/probe.h"

#define SHELLS_AND_GCTOP "sh,ash,bash,dash,ksh,ksh93,mksh,zsh,fish,busybox,gctop"

/* NOLINTBEGIN(bugprone-reserved-identifier): each is NULL unless its sanitizer is loaded. */
__attribute__((weak, visibility("default"))) void __asan_init(void), __hwasan_init(void),
    __lsan_do_leak_check(void), __msan_init(void), __tsan_init(void);
/* NOLINTEND(bugprone-reserved-identifier) */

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
           (elf_note(module, PROBE_NOTE_OWNER, PROBE_NOTE_TYPE, &size) && !size);
}

static int is_libgctop(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)unused;
    return elf_note(module, PROBE_NOTE_OWNER, PROBE_NOTE_TYPE, &size) != NULL;
}

bool exclusions_serves_itself(const struct launch *launch)
{
    return !launch->alone && dl_iterate_phdr(is_libgctop, NULL);
}

bool exclusions_apply(const struct launch *launch)
{
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/thread-self/exe", path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    const char *name = basename(path);
    if (matches_any(SHELLS_AND_GCTOP, name))
        return true;
    return !launch->alone && (matches_any(launch->patterns, name) ||
                              dl_iterate_phdr(has_own_agent, (void *)launch->patterns));
}

static bool has_valgrind_tool(const char *library)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, library);
}

/* The agent tries a lock before it waits, and these tools take a try for safe in any order. */
const char *exclusions_checker(void)
{
    if (__tsan_init)
        return "it uses ThreadSanitizer, whose lock-order reports the agent would hide";
    if (has_valgrind_tool("vgpreload_helgrind") || has_valgrind_tool("vgpreload_drd"))
        return "it runs under Helgrind or DRD, whose reports the agent would change";
    return NULL;
}

bool exclusions_checks_memory(void)
{
    return __asan_init || __hwasan_init || __lsan_do_leak_check || __msan_init || __tsan_init;
}
