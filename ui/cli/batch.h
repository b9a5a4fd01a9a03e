/* -b: prints a target's samples as they come. */
#ifndef UI_CLI_BATCH_H
#define UI_CLI_BATCH_H

#include "ui/options/options.h"

int batch_run(struct options *options);

#endif
