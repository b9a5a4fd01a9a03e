#include "runtime/ruby/locks/call_site.h"

#include <stdio.h>

#include "runtime/probe/counters/sites.h"
#include "runtime/ruby/reader/paths.h"
#include "runtime/ruby/vm/api.h"

enum { MAX_FRAMES = 48 };

static uint64_t intern_line(const char *path, int line)
{
    char name[MAX_TEXT_BYTES];
    snprintf(name, sizeof name, "%s:%d", path, line);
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
        struct source_path path = paths_classify(rb_string_value_ptr(&string));
        if (path.built_in || paths_is_forwarder(path.shown))
            continue;
        if (!path.in_library)
            lines.application = intern_line(path.shown, numbers[i]);
        if (!lines.caller)
            lines.caller =
                path.in_library ? intern_line(path.shown, numbers[i]) : lines.application;
    }
    if (!lines.caller)
        lines.caller = sites_number(NO_RUBY_CALLER);
    if (!lines.application)
        lines.application = lines.caller;
    return lines;
}
