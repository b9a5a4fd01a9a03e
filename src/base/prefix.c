#include "src/base/prefix.h"

#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "src/base/problem.h"
#include "src/base/process.h"

char *prefix_path(const char *folder, const char *name)
{
    char path[PATH_MAX];
    process_executable(getpid(), path, sizeof path);
    /* It is PREFIX/bin/gctop, or else PREFIX/libexec/gctop/exporter. */
    char *own_folder = dirname(path), *last = strrchr(own_folder, '/');
    if (last && strcmp(last, "/gctop") == 0)
        own_folder = dirname(own_folder);
    return must_format("%s/%s/%s", dirname(own_folder), folder, name);
}

bool prefix_has_program(const char *executable)
{
    /* The example is a runtime like any other. */
    return fnmatch("*/bin/gctop", executable, 0) == 0 ||
           (fnmatch("*/libexec/gctop/*", executable, 0) == 0 &&
            fnmatch("*/example", executable, 0) != 0);
}
