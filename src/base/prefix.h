/* Where gctop's own files are: relative to its executable, in a checkout and installed alike. */
#ifndef SRC_BASE_PREFIX_H
#define SRC_BASE_PREFIX_H

#include <stdbool.h>

/* The absolute path of, say, ("lib/gctop", "agent.so"). The caller frees it. */
char *prefix_path(const char *folder, const char *name);
/* Whether it is the path of gctop, or of one of its helpers, under any prefix. */
bool prefix_has_program(const char *executable);

#endif
