#include "runtime/jvm/gc/log_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/management.h"

bool log_file_is_possible(void)
{
    return hotspot_release() >= 9 && management()->run_command;
}

/* VM.log answers only to complain. */
static bool configure(JNIEnv *jni, int fd, const char *what, const char *options)
{
    char command[256], complaint[2];
    snprintf(command, sizeof command, "VM.log output=/proc/self/fd/%d what=%s%s", fd, what,
             options);
    jstring string = (*jni)->NewStringUTF(jni, command);
    jstring answer = java_failed(jni) ? NULL : management()->run_command(jni, NULL, string);
    if (java_failed(jni) || !answer)
        return false;
    java_text(jni, answer, complaint, sizeof complaint);
    return !*complaint;
}

bool log_file_open(struct log_file *file, JNIEnv *jni, enum family family)
{
    *file = (struct log_file){.fd = memfd_create("gctop-gc-log", MFD_CLOEXEC)};
    if (file->fd < 0)
        return false;
    if (configure(jni, file->fd, gc_log_selection(family),
                  " output_options=filecount=0 decorators=" GC_LOG_DECORATORS)) {
        struct flock lock = {.l_type = F_WRLCK};
        file->locked = fcntl(file->fd, F_SETLK, &lock) == 0;
        return true;
    }
    close(file->fd);
    return false;
}

/* A process loses its record lock on a file when it closes any descriptor of that file. */
bool log_file_is_abandoned(const struct log_file *file)
{
    struct flock lock = {.l_type = F_WRLCK};
    return file->locked && fcntl(file->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

bool log_file_close(struct log_file *file, JNIEnv *jni)
{
    /* The JVM closes an output that has nothing left to log. To name one that it has closed
     * already would make it open the file anew, try to rotate it, and complain. */
    if (!log_file_is_abandoned(file) && !configure(jni, file->fd, "all=off", ""))
        return false;
    close(file->fd);
    return true;
}

void log_file_read(struct log_file *file, struct gc_log *log)
{
    char bytes[8192];
    off_t start = file->read_bytes;
    for (ssize_t got; (got = pread(file->fd, bytes, sizeof bytes, file->read_bytes)) > 0;) {
        file->read_bytes += got;
        if (log)
            gc_log_feed(log, bytes, got);
    }
    if (file->read_bytes > start)
        fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, file->read_bytes);
}

bool log_file_nears_limit(const struct log_file *file)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)file->read_bytes > limit.rlim_cur / 2;
}
