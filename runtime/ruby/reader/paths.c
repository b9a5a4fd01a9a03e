#include "runtime/ruby/reader/paths.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SHOWN_BYTES = 140 };

/* A library's path is shown from after the first of these that it has. */
static const char *const library_folders[] = {"/gems/", "/lib/ruby/", "/usr/bin/", "/bundle/bin/"};

static char root[PATH_MAX];

void paths_set_root(const char *folder)
{
    snprintf(root, sizeof root, "%s/", folder);
}

static const char *after_last(const char *path, const char *part)
{
    const char *rest = NULL;
    for (const char *found; (found = strstr(rest ? rest : path, part));)
        rest = found + strlen(part);
    return rest;
}

struct source_path paths_classify(const char *path)
{
    struct source_path source = {.built_in = strncmp(path, "<internal:", 10) == 0};
    for (size_t i = 0; i < sizeof library_folders / sizeof *library_folders && !source.shown; i++)
        source.shown = after_last(path, library_folders[i]);
    source.in_library = source.shown || source.built_in;
    if (!source.shown)
        source.shown = strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
    size_t length = strlen(source.shown);
    if (length > MAX_SHOWN_BYTES)
        source.shown += length - MAX_SHOWN_BYTES;
    return source;
}

/* Ruby's library is shown from its version on, as in 3.1.0/monitor.rb. */
bool paths_is_forwarder(const char *shown)
{
    return strncmp(shown + strspn(shown, "0123456789.+"), "/monitor.rb", 11) == 0 && *shown != '/';
}
