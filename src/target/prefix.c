#include "src/target/prefix.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "src/problem.h"
#include "src/target/process.h"

char *prefix_path(const char *folder, const char *name)
{
    char path[PATH_MAX];
    process_executable(getpid(), path, sizeof path);
    return must_format("%s/%s/%s", dirname(dirname(path)), folder, name);
}
