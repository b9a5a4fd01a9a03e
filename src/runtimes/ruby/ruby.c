/* CRuby: how it is recognised, and made to load the agent as it starts. */
#include <libgen.h>
#include <stdlib.h>

#include "src/base/environment.h"
#include "src/base/problem.h"
#include "src/runtimes/runtime.h"

/* RUBYOPT cannot hold a path with a space in it, so the folder goes on the load path instead. */
static void instrument(const struct launch_request *request)
{
    const char *agent = request->agent;
    char *path = must_format("%s", agent);
    environment_prepend("RUBYLIB", dirname(path), ':');
    environment_prepend("RUBYOPT", "-rgctop", ' ');
    free(path);
}

const struct runtime ruby_runtime = {
    .name = "ruby",
    .executables = {"ruby", "ruby[0-9]*"},
    .libraries = {"libruby*.so*"},
    .agent = "ruby/gctop.so",
    .instrument = instrument,
};
