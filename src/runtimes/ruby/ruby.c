/* CRuby: how it is recognised, and made to load the agent as it starts. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/environment.h"
#include "src/base/problem.h"
#include "src/runtimes/ruby/rules.h"
#include "src/runtimes/runtime.h"

/*
 * The agent is loaded by runtime/ruby/enumerator.rb, so that Ruby starts whatever a child does to
 * either variable. RUBYOPT cannot hold a path with a space in it.
 */
static void instrument(const struct launch_request *request)
{
    char *path = must_format("%s", request->agent), *folder = dirname(path);
    char *options = must_format("-I%s -renumerator", folder);
    bool has_space = strpbrk(folder, " \t\n\v\f\r");
    if (has_space)
        environment_prepend("RUBYLIB", folder, ':');
    environment_prepend("RUBYOPT", has_space ? "-renumerator" : options, ' ');
    free(options);
    free(path);
}

const struct runtime ruby_runtime = {
    .name = "ruby",
    .rules = &ruby_rules,
    .executables = {"ruby", "ruby[0-9]*"},
    .libraries = {"libruby*.so*"},
    .agent = "ruby/gctop.so",
    .instrument = instrument,
};
