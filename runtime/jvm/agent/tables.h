/*
 * What the server shows of a sample: the tables `threads` and `waits`, the holders of locks, and
 * deadlocks. For the server's thread alone.
 */
#ifndef JVM_TABLES_H
#define JVM_TABLES_H

#include "runtime/jvm/agent/sample.h"

void tables_init(struct agent *agent);
/* The sample must last until the next call. NULL empties the tables. */
void tables_show(const struct sample *sample);
void tables_write_deadlocks(struct json_writer *out);

#endif
