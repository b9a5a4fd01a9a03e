/* Whose code a source file is, and how its path is shown. */
#ifndef RUBY_READER_PATHS_H
#define RUBY_READER_PATHS_H

#include <stdbool.h>

struct source_path {
    const char *shown; /* the end of the path that was given */
    bool in_library;   /* Ruby's own, or a gem's */
    bool built_in;     /* part of the interpreter, with no file */
};

/* The application's files are shown from this folder down. */
void paths_set_root(const char *folder);
struct source_path paths_classify(const char *path);
/* Whether a file, as it is shown, only passes a call to a lock on, as MonitorMixin does. */
bool paths_is_forwarder(const char *shown);

#endif
