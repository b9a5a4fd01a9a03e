#include "src/base/process.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/problem.h"

ssize_t process_file(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[length < 0 ? 0 : length] = '\0';
    return length;
}

static const char *after_label(const char *text, const char *label)
{
    for (const char *at = text; (at = strstr(at, label)); at++)
        if (at == text || at[-1] == '\n')
            return at + strlen(label);
    return NULL;
}

int64_t process_figure(const char *text, const char *label)
{
    const char *at = after_label(text, label);
    char *end;
    int64_t figure = at ? strtoll(at, &end, 10) : -1;
    return at && end > at ? figure : -1;
}

bool process_read(pid_t pid, struct process *process)
{
    char status[8192], *end;
    if (pid <= 0 || process_file(status, sizeof status, "/proc/%d/status", pid) <= 0)
        return false;
    const char *state = after_label(status, "State:\t"), *uids = after_label(status, "Uid:");
    if (!state || !uids)
        return false;
    strtoul(uids, &end, 10);
    *process = (struct process){
        .pid = pid,
        .parent = (pid_t)process_figure(status, "PPid:"),
        .leader = (pid_t)process_figure(status, "Tgid:"),
        .inner_pid = pid,
        .uid = (uid_t)strtoul(end, NULL, 10),
        .state = *state,
        .rss_bytes = process_figure(status, "VmRSS:") * 1024,
        .swap_bytes = process_figure(status, "VmSwap:") * 1024,
    };
    for (const char *at = after_label(status, "NSpid:"); at && *at == '\t'; at = end)
        process->inner_pid = (pid_t)strtol(at, &end, 10);
    /* A main thread that has left by pthread_exit is a zombie while the others run on. */
    return *state != 'X' && (*state != 'Z' || process_figure(status, "Threads:") > 1);
}

const char *process_executable(pid_t pid, char *path, size_t size)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    ssize_t length = readlink(link, path, size - 1);
    path[length < 0 ? 0 : length] = '\0';
    /* An upgrade has replaced the file under the running program. */
    char *deleted = strstr(path, " (deleted)");
    if (deleted)
        *deleted = '\0';
    return path;
}

static void put_quoted(const char *word, FILE *out)
{
    bool plain = *word, printable = true;
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        plain &= isalnum(*at) || strchr("%+,-./:=@_", *at);
        printable &= *at >= ' ' && *at < 0x7f;
    }
    fputs(plain ? "" : printable ? "'" : "$'", out);
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (printable && *at == '\'')
            fputs("'\\''", out);
        else if (!printable && (*at < ' ' || *at >= 0x7f || strchr("'\\", *at)))
            fprintf(out, "\\%03o", *at);
        else
            fputc(*at, out);
    }
    fputs(plain ? "" : "'", out);
}

char *process_command(pid_t pid, bool quoted)
{
    char words[3072], *command = NULL;
    size_t size;
    ssize_t length = process_file(words, sizeof words, "/proc/%d/cmdline", pid);
    while (length > 0 && !words[length - 1])
        length--;
    FILE *out = must(open_memstream(&command, &size));
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        fputs(word == words ? "" : " ", out);
        if (quoted)
            put_quoted(word, out);
        else
            fputs(word, out);
    }
    fclose(out);
    return must(command);
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
    struct process process;
    while (pid != ancestor && process_read(pid, &process))
        pid = process.parent;
    return pid == ancestor;
}

pid_t *process_all(void)
{
    pid_t *pids = must(calloc(1, sizeof *pids));
    size_t count = 0;
    DIR *proc = opendir("/proc");
    for (struct dirent *entry; proc && (entry = readdir(proc));) {
        if (!isdigit((unsigned char)*entry->d_name))
            continue;
        pids = must(reallocarray(pids, count + 2, sizeof *pids));
        pids[count++] = (pid_t)strtol(entry->d_name, NULL, 10);
        pids[count] = 0;
    }
    if (proc)
        closedir(proc);
    return pids;
}
