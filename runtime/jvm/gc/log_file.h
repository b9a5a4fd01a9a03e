/*
 * The memory file that the JVM logs into for us. Unlike a pipe it never makes the JVM wait, and
 * what has been read is given back to the kernel.
 */
#ifndef JVM_LOG_FILE_H
#define JVM_LOG_FILE_H

#include <jni.h>
#include <sys/types.h>

#include "runtime/jvm/gc/gc_log.h"

struct log_file {
    int fd;
    off_t read_bytes;
    bool locked;
};

/* Whether this JVM can be told to log. */
bool log_file_is_possible(void);
/* These two call into the JVM. They leave the user's own logs as they are. */
bool log_file_open(struct log_file *file, JNIEnv *jni, enum family family);
bool log_file_close(struct log_file *file, JNIEnv *jni);
/* Whether the JVM has closed it, as `jcmd PID VM.log disable` makes it do. Any thread. */
bool log_file_is_abandoned(const struct log_file *file);
/* Feeds `log` what is new, or discards it if `log` is NULL. */
void log_file_read(struct log_file *file, struct gc_log *log);
/* Whether it must be replaced soon: holes and all, its length counts towards `ulimit -f`. */
bool log_file_nears_limit(const struct log_file *file);

#endif
