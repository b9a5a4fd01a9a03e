/*
 * What the server shows of a sample: the tables `threads` and `waits`, the holders of locks, and
 * deadlocks. For the server's thread alone.
 */
#ifndef JVM_PANES_H
#define JVM_PANES_H

#include "runtime/jvm/agent/sample.h"

void panes_init(struct agent *agent);
/* The sample must last until the next call. NULL empties the tables. */
void panes_show(const struct sample *sample);
void panes_write_deadlocks(struct json_writer *out);

#endif
