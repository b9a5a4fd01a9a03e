/* The runtimes that the outside agent can read. */
#ifndef OUTSIDE_READERS_H
#define OUTSIDE_READERS_H

#include "runtime/outside/reader.h"

/* The reader of the runtime that a process runs, or NULL. */
const struct runtime_reader *readers_recognise(struct address_space *space);

#endif
