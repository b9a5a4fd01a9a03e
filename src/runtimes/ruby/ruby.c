#include "src/runtimes/ruby/ruby.h"

#include <libgen.h>
#include <stdlib.h>

#include "src/runtimes/runtimes.h"

/* RUBYOPT cannot hold a path with a space in it, so the folder goes on the load path instead. */
void ruby_instrument(const char *agent, bool alone)
{
    (void)alone;
    char *path = must_format("%s", agent);
    runtimes_prepend("RUBYLIB", dirname(path), ':');
    runtimes_prepend("RUBYOPT", "-rgctop", ' ');
    free(path);
}
