/*
 * Times each pause, and its marking and sweeping, with Ruby's GC event hooks. From 3.3 they are
 * always on. Before that any such hook turns the allocation fast path off, so they are deep probes.
 */
#ifndef RUBY_GC_PAUSES_H
#define RUBY_GC_PAUSES_H

#include "runtime/probe/server/agent.h"

void pauses_init(struct agent *agent);
/* These need the GVL and the main Ractor. */
void pauses_follow(bool deep);
/* Takes the hooks off and forgets for how long they were on. */
void pauses_reset(void);

/* Qualifies the tables gc, reasons and phases. */
void pauses_describe(struct agent *agent);

#endif
