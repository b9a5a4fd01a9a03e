/* The kinds of executable that a preloaded library cannot get into. */
#ifndef SRC_RUNTIMES_NATIVE_OBSTACLE_H
#define SRC_RUNTIMES_NATIVE_OBSTACLE_H

#include <stdbool.h>

const char *native_obstacle(const char *executable, bool *harmful);

#endif
