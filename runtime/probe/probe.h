/*
 * libgctop's own state, for the parts of the library and for in-process agents built on it.
 * An agent sets the callbacks of probe_agent(), or swaps a table for its own, before gctop_serve.
 */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "runtime/probe/agent.h"

struct agent *probe_agent(void);
struct collector *probe_collector(void);

#endif
