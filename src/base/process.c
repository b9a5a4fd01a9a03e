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

/* A thread that is not the main one, or 0. */
static pid_t other_thread(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    pid_t found = 0;
    for (struct dirent *entry; threads && (!found || found == pid) && (entry = readdir(threads));)
        found = (pid_t)strtol(entry->d_name, NULL, 10);
    if (threads)
        closedir(threads);
    return found == pid ? 0 : found;
}

pid_t process_live_thread(pid_t pid)
{
    char link[32], byte;
    snprintf(link, sizeof link, "/proc/%d/root", pid);
    if (readlink(link, &byte, 1) == 1)
        return pid;
    char stat[512];
    process_file(stat, sizeof stat, "/proc/%d/stat", pid);
    const char *state = strrchr(stat, ')');
    pid_t other = state && strncmp(state, ") Z", 3) == 0 ? other_thread(pid) : 0;
    return other ? other : pid;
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

/* The kernel marks a file that has gone, as after an upgrade under the running program. */
static char *without_deleted_mark(char *path)
{
    char *deleted = strstr(path, " (deleted)");
    if (deleted)
        *deleted = '\0';
    return path;
}

const char *process_executable(pid_t pid, char *path, size_t size)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/exe", process_live_thread(pid));
    ssize_t length = readlink(link, path, size - 1);
    path[length < 0 ? 0 : length] = '\0';
    return without_deleted_mark(path);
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
    ssize_t length =
        process_file(words, sizeof words, "/proc/%d/cmdline", process_live_thread(pid));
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

static FILE *open_entry(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process_live_thread(pid), name);
    return fopen(path, "re");
}

char **process_arguments(pid_t pid)
{
    FILE *file = open_entry(pid, "cmdline");
    char *text = NULL, *word = NULL;
    size_t size, room = 0, count = 0;
    FILE *words = must(open_memstream(&text, &size));
    for (; file && getdelim(&word, &room, '\0', file) > 0; count++)
        fwrite(word, 1, strlen(word) + 1, words);
    fclose(words);
    char **arguments = must(calloc(1, (count + 1) * sizeof *arguments + size));
    char *next = memcpy(arguments + count + 1, text, size);
    for (size_t i = 0; i < count; i++, next += strlen(next) + 1)
        arguments[i] = next;
    free(text);
    free(word);
    if (file)
        fclose(file);
    return arguments;
}

char *process_variable(pid_t pid, const char *name)
{
    FILE *file = open_entry(pid, "environ");
    char *entry = NULL, *value = NULL;
    size_t room = 0, length = strlen(name);
    while (file && !value && getdelim(&entry, &room, '\0', file) > 0)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            value = must(strdup(entry + length + 1));
    free(entry);
    if (file)
        fclose(file);
    return value;
}

bool process_find_mapping(pid_t pid, bool (*wanted)(void *context, const char *path), void *context)
{
    FILE *file = open_entry(pid, "maps");
    char *line = NULL;
    size_t room = 0;
    bool found = false;
    while (file && !found && getline(&line, &room, file) > 0) {
        char *path = strchr(line, '/');
        line[strcspn(line, "\n")] = '\0';
        found = path && wanted(context, without_deleted_mark(path));
    }
    free(line);
    if (file)
        fclose(file);
    return found;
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
