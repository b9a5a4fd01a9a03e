/* A process's figures from the kernel, as the `host` row of a sample. */
#ifndef SRC_SOURCE_HOST_ROW_H
#define SRC_SOURCE_HOST_ROW_H

#include "src/base/host.h"
#include "src/model/row.h"

/* A row to release, or NULL if the process is gone or not on this machine. */
struct row *host_row(const struct host *host);

#endif
