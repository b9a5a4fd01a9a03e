/*
 * The memory file that the JVM logs into for us. Unlike a pipe it never makes the JVM wait, and
 * what has been read is given back to the kernel.
 */
#ifndef JVM_LOGFILE_H
#define JVM_LOGFILE_H

#include <jni.h>
#include <sys/types.h>

#include "runtime/jvm/agent/gclog.h"

struct logfile {
    int fd;
    off_t read_bytes;
};

/* Whether this JVM can be told to log. */
bool logfile_is_possible(void);
/* These two call into the JVM. They leave the user's own logs as they are. */
bool logfile_open(struct logfile *file, JNIEnv *jni, enum family family);
bool logfile_close(struct logfile *file, JNIEnv *jni);
/* Feeds `log` what is new, or discards it if `log` is NULL. */
void logfile_read(struct logfile *file, struct gclog *log);
/* Whether it must be replaced soon: holes and all, its length counts towards `ulimit -f`. */
bool logfile_is_worn(const struct logfile *file);

#endif
