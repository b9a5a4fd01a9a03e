#include "runtime/jvm/attach/guards.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/probe/base/count.h"

#define WAY_IN "; start it with `gctop run`"

/* A JVM that gives no sign of having started is taken to have done so at this age. */
#define STARTED_BY_S 3.0
#define PATIENCE_NS (10 * NS_PER_S)
enum { LOOK_EVERY_US = 5000, MAX_OPTION_FILES = 16 };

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

/* Appends a file of the process's, with spaces between its words. */
static bool append(FILE *options, int fd)
{
    struct stat info;
    size_t size;
    char *text =
        fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? read_whole(fd, &size) : NULL;
    if (!text)
        return false;
    for (size_t i = 0; i < size; i++)
        fputc(text[i] && !strchr("\t\r\n\"'", text[i]) ? text[i] : ' ', options);
    fputc(' ', options);
    free(text);
    return true;
}

/* The name of the next file of options from `*at` on, for the caller to free; or NULL. */
static char *next_option_file(const char *text, size_t *at)
{
    static const char *const marks[] = {" @", "JDK_JAVA_OPTIONS=@",
                                        "-XX:Flags=", "-XX:VMOptionsFile="};
    for (; text[*at]; ++*at) {
        for (size_t i = 0; i < LENGTH(marks); i++) {
            if (strncmp(text + *at, marks[i], strlen(marks[i])) == 0) {
                *at += strlen(marks[i]);
                return strndup(text + *at, strcspn(text + *at, " "));
            }
        }
    }
    return NULL;
}

static void append_environment(FILE *options, const struct process *process)
{
    static const char *const names[] = {
        "JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS="};
    size_t size;
    char *all = read_whole(process->environment, &size);
    for (const char *entry = all; all && entry < all + size; entry += strlen(entry) + 1)
        for (size_t i = 0; i < LENGTH(names); i++)
            if (strncmp(entry, names[i], strlen(names[i])) == 0)
                fprintf(options, "%s ", entry);
    free(all);
}

/*
 * Every option that the JVM can have been given, for the caller to free. NULL if some are out of
 * sight. Only a JVM with no counters needs this.
 */
static char *gather_options(const struct process *process)
{
    char *text = NULL;
    size_t size, at = 0, files = 0;
    FILE *options = open_memstream(&text, &size);
    if (!options)
        return NULL;
    int fd = openat(process->folder, "cmdline", O_RDONLY | O_CLOEXEC);
    bool complete = is_launcher(process) && append(options, fd);
    close(fd);
    append_environment(options, process);
    for (char *name; complete && fflush(options) == 0 && (name = next_option_file(text, &at));) {
        fd = process_open_path(process, name, O_RDONLY | O_NONBLOCK);
        complete = ++files <= MAX_OPTION_FILES && append(options, fd);
        close(fd);
        free(name);
    }
    if (fclose(options) == 0 && complete)
        return text;
    free(text);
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
    return NULL;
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
