/* Opens the files that a watched process says it has loaded. */
#ifndef NATIVE_FILES_H
#define NATIVE_FILES_H

#include <sys/types.h>

enum { FILE_CANDIDATES = 3 };

/* A descriptor of one of the files that may be the module at `path`, or -1. */
int files_open(pid_t pid, uid_t uid, const char *path, int candidate);

#endif
