/* The interactive screen. */
#ifndef UI_SCREEN_SCREEN_H
#define UI_SCREEN_SCREEN_H

#include "ui/options/options.h"

/* Returns the exit status. */
int screen_run(struct options *options);

#endif
