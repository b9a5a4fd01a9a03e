/* The table `threads`, from the worker's latest sample. For the server's thread. */
#ifndef JVM_THREAD_TABLE_H
#define JVM_THREAD_TABLE_H

#include "runtime/jvm/threads/thread.h"

enum { LOCK_ID_BYTES = 16 };

/* `sample` is read at each poll. */
const struct table *thread_table(const struct thread_sample *sample);

/* These return their buffer. The first is NULL for a thread that waits on no object. */
const char *thread_table_waiting_on(const struct thread *thread, char text[static MAX_TEXT_BYTES]);
const char *thread_table_lock_id(uint32_t hash, char id[static LOCK_ID_BYTES]);
const char *thread_table_state(const struct thread *thread);
/* Writes the member `stack`, or nothing for NO_STACK. */
void thread_table_write_stack(uint32_t stack, struct json_writer *out);

#endif
