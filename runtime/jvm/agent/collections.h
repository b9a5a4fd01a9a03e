/*
 * Keeps the ledger from the best source there is: the log or JVMTI's events while the JVM is
 * watched, and its counters otherwise. No lock here is ever held across a call into the JVM.
 */
#ifndef JVM_COLLECTIONS_H
#define JVM_COLLECTIONS_H

#include <jni.h>

#include "runtime/jvm/ledger.h"

void collections_init(struct ledger *ledger);
/* For the worker, often. Returns false if it has to try again. */
bool collections_watch(JNIEnv *jni, bool watched, bool may_use_jvmti);
/* Brings the ledger up to date, and returns whether a pause is under way. Any thread. */
bool collections_refresh(void);
/* As the JVM exits, after the last refresh. */
void collections_finish(void);
/* For the server: fills in `about` for gc, reasons and phases. */
void collections_describe(bool watched, uint64_t allocation_counted_ns);

#endif
