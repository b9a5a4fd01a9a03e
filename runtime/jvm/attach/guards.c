#include "runtime/jvm/attach/guards.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/java_options.h"
#include "runtime/probe/base/count.h"

#define WAY_IN "; start it with `gctop run`"

/* A JVM that gives no sign of having started is taken to have done so at this age. */
#define STARTED_BY_S 3.0
#define PATIENCE_NS (10 * NS_PER_S)
enum { LOOK_EVERY_US = 5000 };

static bool is_launcher(const struct process *process)
{
    char name[32];
    int fd = openat(process->folder, "comm", O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, name, sizeof name);
    if (fd >= 0)
        close(fd);
    return got == 5 && memcmp(name, "java\n", 5) == 0;
}

const char *guards_await_start(struct process *process, struct perfdata *perfdata)
{
    for (uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;; usleep(LOOK_EVERY_US)) {
        if (!process_look(process))
            return "it has ended";
        bool old = process_age_s(process) > STARTED_BY_S;
        if (!process->has_hotspot && (old || !is_launcher(process)))
            return "it is not a HotSpot JVM";
        if (process->has_hotspot && perfdata_open(perfdata, process))
            return NULL;
        /* This thread is among the last that a JVM starts. Old releases of JDK 8 name none. */
        int counters = process_open_counters(process);
        if (counters >= 0)
            close(counters);
        else if (process->has_hotspot && (old || process_has_thread(process, "Service Thread")))
            return NULL;
        if (process->is_stopped || clock_now_ns() > deadline_ns)
            return "the JVM has not finished starting; try again when it has";
    }
}

static int open_option_file(const void *process, const char *path)
{
    return process_open_path(process, path, O_RDONLY | O_NONBLOCK);
}

/* For the caller to free. NULL if some options cannot be read. A JVM with counters lists its own.
 */
static char *gather_options(const struct process *process)
{
    struct java_command command = {.arguments =
                                       openat(process->folder, "cmdline", O_RDONLY | O_CLOEXEC),
                                   .environment = process->environment,
                                   .open_file = open_option_file,
                                   .context = process};
    bool complete = false;
    char *options = is_launcher(process) ? java_options_gather(&command, &complete) : NULL;
    close(command.arguments);
    if (complete)
        return options;
    free(options);
    return NULL;
}

enum answer { NO, YES, UNSURE };

static enum answer has_option(const struct process *process, const struct perfdata *perfdata,
                              const char *option)
{
    if (perfdata->copy) {
        char text[8192];
        const struct counters *counters = &perfdata->counters;
        return strstr(counter_text(counters->arguments, text, sizeof text), option) ||
               strstr(counter_text(counters->flags, text, sizeof text), option);
    }
    char *options = gather_options(process);
    enum answer answer = !options ? UNSURE : strstr(options, option) ? YES : NO;
    free(options);
    return answer;
}

const char *guards_against_loading(const struct process *process, const struct perfdata *perfdata)
{
    char capabilities[2];
    if (process->has_musl)
        return "the JVM runs on musl, and the agent needs glibc";
    if (process->tmp < 0)
        return "the JVM has no /tmp to attach through" WAY_IN;
    if (perfdata->copy ? *counter_text(perfdata->counters.capabilities, capabilities, 2) == '0'
                       : has_option(process, perfdata, "+DisableAttachMechanism") == YES)
        return "the JVM runs with -XX:+DisableAttachMechanism; drop that, or start it with `gctop "
               "run`";
    if (process->is_stopped)
        return "the JVM is stopped; let it continue and try again";
    return guards_against_no_descriptors(process);
}

/* A listener that cannot make its socket gives no answer, and one that cannot accept ends. */
const char *guards_against_no_descriptors(const struct process *process)
{
    /* The listener's socket, its connection, the agent's file and the agent's socket. */
    enum { NEEDED = 4 };
    if (process_spare_descriptors(process) >= NEEDED)
        return NULL;
    return "the JVM has run out of file descriptors; raise its limit with `prlimit --pid PID "
           "--nofile=N`, and try again";
}

const char *guards_against_signal(struct process *process, struct perfdata *perfdata)
{
    for (uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS / 5; perfdata_shows_pause(perfdata);) {
        if (clock_now_ns() > deadline_ns)
            return "the JVM is in a long pause; attach again when that ends";
        usleep(LOOK_EVERY_US / 5);
        perfdata_refresh(perfdata);
    }
    enum answer reduced = has_option(process, perfdata, "-Xrs");
    if (reduced == UNSURE)
        return "the JVM shares no counters and its options are out of sight, so a signal may not "
               "be safe; add -XX:+StartAttachListener, or start it with `gctop run`";
    if (!process_look(process) || !process->has_hotspot || !process->catches_quit || reduced ||
        has_option(process, perfdata, "+ReduceSignalUsage"))
        return "the JVM takes no signals (-Xrs) and its attach socket is gone from /tmp" WAY_IN;
    /* Later releases make the socket again. */
    if (counters_release(&perfdata->counters) < 17 &&
        process_has_thread(process, "Attach Listener"))
        return "the JVM's attach socket has been removed from /tmp" WAY_IN;
    return NULL;
}
