/*
 * Counts every collection, with no hook, into the probe's collector.
 *
 * The canary is a rooted object without a write barrier, whose mark function Ruby therefore calls
 * in each collection, minor or major, whichever Ractor runs it. Unlike a hook, it leaves the
 * allocation fast path on. All of these functions but the last need the GVL.
 */
#ifndef RUBY_GC_COLLECTIONS_H
#define RUBY_GC_COLLECTIONS_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/gc/stat.h"

/* One stop of the program, as the hooks timed it. */
struct pause {
    uint64_t marking_ns, sweeping_ns;
    bool marked; /* marking ended in it */
};

void collections_init(void);
/* Counts from now. At load the earlier collections are added, so that the total is GC.count. */
void collections_open(bool forked);
/* Brings the counts and the gauges up to date. */
void collections_update(void);
/* The same, for a monitor. */
void collections_sample(void);
/* Whether the latest collection has been counted, and read again after its marking. */
bool collections_is_settled(void);
void collections_close(void);
/* In the child of a fork, where nothing is counted until collections_open. */
void collections_forked(void);

/* For the hooks. Where they do not time a collection, Ruby's own clock does. */
void collections_hooked(bool hooked);
void collections_starting(uint64_t pause_began_ns);
void collections_paused(const struct pause *pause);
/* Whether the hooks have missed a collection: ever, and since this was last asked. */
bool collections_ever_missed(void);
bool collections_just_missed(void);

/* Whether a Ractor other than the main one has run a collection. */
bool collections_seen_in_ractor(void);

/* For the server: brings sizes and gauges up to date, even if Ruby does not run. */
void collections_describe(struct agent *agent);

#endif
