/*
 * libgctop's own state, for the parts of the library and for in-process agents built on it.
 * An agent sets the callbacks of probe_agent(), or swaps a table for its own, before gctop_serve.
 */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "runtime/probe/server/agent.h"

/*
 * An ELF note in whatever can call gctop_serve, by which the native agent knows not to serve it. If
 * it is empty, the library is too old to show that agent's locks.
 */
#define PROBE_NOTE_OWNER "gctop"
enum { PROBE_NOTE_TYPE = 1 };

struct agent *probe_agent(void);
struct collector *probe_collector(void);

#endif
