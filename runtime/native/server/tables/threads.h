/* The table of threads: what the sampler says of each, and what the region says it waits for. */
#ifndef NATIVE_SERVER_THREADS_H
#define NATIVE_SERVER_THREADS_H

#include "runtime/native/server/tables/view.h"

void threads_init(struct view *view);

#endif
