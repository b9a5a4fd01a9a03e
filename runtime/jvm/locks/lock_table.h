/*
 * The table `locks`: the probe's own, with the waiters and holders that only a sample knows. For
 * the server's thread.
 */
#ifndef JVM_LOCK_TABLE_H
#define JVM_LOCK_TABLE_H

#include "runtime/jvm/threads/virtual_waits.h"

const struct table *lock_table_init(void);
/* Both must last until the next call. */
void lock_table_show(const struct thread_sample *sample, const struct virtual_waits *virtual_waits);

#endif
