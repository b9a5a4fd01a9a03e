#include "runtime/ruby/locks/call_site.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/probe/counters/sites.h"
#include "runtime/ruby/vm/api.h"

enum { MAX_FRAMES = 48, MAX_PATH_BYTES = 200 };

static char root[PATH_MAX];
static size_t root_length;

void call_site_init(void)
{
    root_length = getcwd(root, sizeof root) ? strlen(root) : 0;
}

static const char *after_last(const char *path, const char *part)
{
    const char *rest = NULL;
    for (const char *found; (found = strstr(rest ? rest : path, part));)
        rest = found + strlen(part);
    return rest;
}

/* A library's path from the name of its gem or version on; NULL for the application's. */
static const char *library_path(const char *path)
{
    const char *rest = after_last(path, "/gems/");
    return rest ? rest : after_last(path, "/lib/ruby/");
}

static const char *application_path(const char *path)
{
    bool inside = root_length > 1 && strncmp(path, root, root_length) == 0;
    return inside && path[root_length] == '/' ? path + root_length + 1 : path;
}

/* Ruby's built-in files and MonitorMixin only pass the call on. */
static bool is_forwarder(const char *path, const char *in_library)
{
    const char *name = in_library ? strrchr(in_library, '/') : NULL;
    return strncmp(path, "<internal:", 10) == 0 || (name && strcmp(name, "/monitor.rb") == 0);
}

static uint64_t intern_line(const char *path, int line)
{
    char name[MAX_PATH_BYTES + 16];
    size_t length = strlen(path);
    snprintf(name, sizeof name, "%s:%d",
             length > MAX_PATH_BYTES ? path + length - MAX_PATH_BYTES : path, line);
    return sites_number(name);
}

struct call_site call_site_find(void)
{
    VALUE frames[MAX_FRAMES];
    int numbers[MAX_FRAMES], count = rb_profile_frames(0, MAX_FRAMES, frames, numbers);
    struct call_site lines = {0};
    for (int i = 0; i < count && !lines.application; i++) {
        VALUE string = rb_profile_frame_path(frames[i]);
        if (string == vm_nil)
            continue;
        const char *path = rb_string_value_ptr(&string), *in_library = library_path(path);
        if (is_forwarder(path, in_library))
            continue;
        if (!in_library)
            lines.application = intern_line(application_path(path), numbers[i]);
        if (!lines.caller)
            lines.caller = in_library ? intern_line(in_library, numbers[i]) : lines.application;
    }
    if (!lines.caller)
        lines.caller = sites_number("(no Ruby caller)");
    if (!lines.application)
        lines.application = lines.caller;
    return lines;
}
