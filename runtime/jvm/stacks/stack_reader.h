/*
 * Reads other threads' stacks, within a budget. From JDK 16 on, the JVM stops only the thread that
 * is read. Before that it stops the whole application, and such stops keep to 0.1% of the time,
 * that to reach them included. For the worker alone.
 */
#ifndef JVM_STACK_READER_H
#define JVM_STACK_READER_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_STACKS_AT_ONCE = 64 };

/* Each has half of the budget, so that neither starves the other. */
enum stack_purpose { FOR_THREADS, FOR_HOLDERS, STACK_PURPOSES };

struct stack_request {
    jobject thread;
    bool entering_monitor, is_virtual;
    uint32_t stack; /* the answer, or NO_STACK */
};

bool stack_reader_stops_all(void);
/* How long until the budget allows a read; 0 if it does now. */
uint64_t stack_reader_wait_ns(enum stack_purpose purpose);
/* Returns false, and reads nothing, if the budget does not allow it. */
bool stack_reader_read(JNIEnv *jni, enum stack_purpose purpose, struct stack_request *requests,
                       size_t count);

#endif
