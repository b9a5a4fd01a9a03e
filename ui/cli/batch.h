/* -b: prints a target's samples as they come. */
#ifndef UI_CLI_BATCH_H
#define UI_CLI_BATCH_H

#include "ui/options/options.h"

int batch_run(struct options *options);
/* A printer to -o or standard output. False, with a message printed, if the file cannot be made. */
bool batch_open(struct printer *printer, struct options *options);
/* Flushes and closes it. Returns the status, or 1 with a message if something was not written. */
int batch_close(struct printer *printer, const struct options *options, int status);

#endif
