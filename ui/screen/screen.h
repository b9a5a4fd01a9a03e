/* The interactive screen. */
#ifndef SCREEN_SCREEN_H
#define SCREEN_SCREEN_H

#include "ui/options/options.h"

/* Returns the exit status. */
int screen_run(struct options *options);

#endif
