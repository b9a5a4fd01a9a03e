/* A service: a process that is known by its name, or together with its descendants. */
#ifndef SRC_SOURCE_SERVICE_H
#define SRC_SOURCE_SERVICE_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether some of its descendants run the same program. */
bool service_has_workers(pid_t pid);

#endif
