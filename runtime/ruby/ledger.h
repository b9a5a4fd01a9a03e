/*
 * Counts every collection, with no hook, into the probe's collector.
 *
 * The witness is a rooted object without a write barrier, whose mark function Ruby therefore calls
 * in each collection, minor or major, whichever Ractor runs it. Unlike a hook, it leaves the
 * allocation fast path on. All of these functions need the GVL.
 */
#ifndef RUBY_LEDGER_H
#define RUBY_LEDGER_H

#include "runtime/ruby/reading.h"

/* One stop of the program, as the hooks timed it. */
struct pause {
    uint64_t marking_ns, sweeping_ns;
    bool marked; /* marking ended in it */
};

void ledger_init(void);
/* Counts from now. At load the earlier collections are added, so that the total is GC.count. */
void ledger_open(bool forked);
/* Brings the books and the gauges up to date. */
void ledger_update(void);
/* The same, for a monitor. */
void ledger_sample(void);
/* Whether the latest collection has been counted, and read again after its marking. */
bool ledger_is_settled(void);
void ledger_close(void);
/* In the child of a fork, where nothing is counted until ledger_open. */
void ledger_forked(void);

/* For the hooks. Where they do not time a collection, Ruby's own clock does. */
void ledger_hooked(bool hooked);
void ledger_starting(uint64_t pause_began_ns);
void ledger_paused(const struct pause *pause);
/* Whether the hooks have missed a collection: ever, and since this was last asked. */
bool ledger_ever_missed(void);
bool ledger_just_missed(void);

#endif
