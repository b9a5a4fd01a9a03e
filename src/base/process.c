#include "src/base/process.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "src/base/problem.h"
#include "src/base/timestamp.h"

bool process_read(pid_t pid, struct process *process)
{
    struct procfs_status status;
    if (pid <= 0 || !procfs_status(pid, &status))
        return false;
    *process = (struct process){
        .pid = pid,
        .parent = status.parent,
        .leader = status.leader,
        .inner_pid = status.inner_pid,
        .uid = status.effective_uid,
        .state = status.state,
        .rss_bytes = status.rss_bytes,
        .peak_rss_bytes = status.peak_rss_bytes,
        .swap_bytes = status.swap_bytes,
        .anonymous_bytes = status.anonymous_bytes,
    };
    return true;
}

bool process_exists(pid_t pid)
{
    return process_read(pid, &(struct process){0});
}

bool process_is_exiting(pid_t pid)
{
    struct procfs_stat stat;
    return !procfs_stat(pid, procfs_live_thread(pid), &stat) || stat.is_exiting;
}

bool process_is_kernel_thread(pid_t pid)
{
    struct procfs_stat stat;
    return procfs_stat(pid, pid, &stat) && stat.is_kernel_thread;
}

bool process_is_in_exec(pid_t pid)
{
    struct procfs_stat stat;
    char start[2];
    return procfs_stat(pid, pid, &stat) && !stat.is_kernel_thread && !stat.is_exiting &&
           !procfs_read(start, sizeof start, "/proc/%d/cmdline", pid);
}

/* The auxiliary vector holds addresses that the kernel chooses afresh for each program. */
uint64_t process_image(pid_t pid)
{
    uint64_t words[128] = {0}, hash = 0;
    procfs_read((char *)words, sizeof words, "/proc/%d/auxv", procfs_live_thread(pid));
    for (size_t i = 0; i < LENGTH(words); i++)
        hash = hash * 31 + words[i];
    return hash;
}

int64_t process_cpu_ns(pid_t pid)
{
    clockid_t clock;
    return pid > 0 && clock_getcpuclockid(pid, &clock) == 0 ? timestamp_clock_ns(clock) : -1;
}

int64_t process_age_ns(pid_t pid)
{
    struct procfs_stat stat;
    return procfs_stat(pid, pid, &stat)
               ? timestamp_clock_ns(CLOCK_BOOTTIME) - (int64_t)stat.started_ns
               : -1;
}

const char *process_executable(pid_t pid, char *path, size_t size)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/exe", procfs_live_thread(pid));
    ssize_t length = readlink(link, path, size - 1);
    path[length < 0 ? 0 : length] = '\0';
    /* An upgrade may have replaced the file under the running program. */
    procfs_strip_deleted(path);
    return path;
}

const char *process_program(pid_t pid, char *path, size_t size)
{
    char name[PROCFS_NAME_BYTES];
    if (!*process_executable(pid, path, size))
        snprintf(path, size, "%s", procfs_thread_name(pid, pid, name));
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
    char **words = process_arguments(pid), **end = words, *command = NULL;
    size_t size;
    /* A process that retitles itself pads the rest of the old line with empty words. */
    for (char **word = words; *word; word++)
        end = **word ? word + 1 : end;
    FILE *out = must(open_memstream(&command, &size));
    for (char **word = words; word < end; word++) {
        fputs(word == words ? "" : " ", out);
        if (quoted)
            put_quoted(*word, out);
        else
            fputs(*word, out);
    }
    fclose(out);
    free(words);
    return must(command);
}

static FILE *open_entry(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", procfs_live_thread(pid), name);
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

bool process_is_title(char *const *arguments)
{
    return *arguments && strchr(*arguments, ' ') && access(*arguments, F_OK) != 0;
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

struct mapping_search {
    bool (*wanted)(void *context, const char *path);
    void *context;
    bool found;
};

static bool offer_mapping(void *context, const struct mapping *mapping)
{
    struct mapping_search *search = context;
    search->found = *mapping->path == '/' && search->wanted(search->context, mapping->path);
    return !search->found;
}

bool process_find_mapping(pid_t pid, bool (*wanted)(void *context, const char *path), void *context)
{
    struct mapping_search search = {.wanted = wanted, .context = context};
    maps_each(procfs_live_thread(pid), offer_mapping, &search);
    return search.found;
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
    while (pid && pid != ancestor)
        pid = procfs_parent(pid);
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

pid_t *process_tree(pid_t root)
{
    pid_t *all = process_all();
    size_t count = 0, found = 1;
    while (all[count])
        count++;
    pid_t *parents = must(calloc(count + 1, sizeof *parents));
    pid_t *tree = must(calloc(count + 2, sizeof *tree));
    for (size_t i = 0; i < count; i++)
        parents[i] = all[i] == root ? 0 : procfs_parent(all[i]);
    tree[0] = root;
    for (size_t next = 0; next < found; next++)
        for (size_t i = 0; i < count; i++)
            if (parents[i] == tree[next])
                tree[found++] = all[i];
    free(parents);
    free(all);
    return tree;
}
