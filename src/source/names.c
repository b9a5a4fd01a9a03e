#include "src/source/names.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/prefix.h"
#include "src/base/process.h"
#include "src/runtimes/runtimes.h"

enum { MAX_LISTED = 8, LISTED_TITLE_BYTES = 60 };

enum match { NO_MATCH, WORD_OF_TITLE, WHOLE_NAME };

bool names_is_pid(const char *target)
{
    return target && *target && !target[strspn(target, "0123456789")];
}

pid_t names_read_pid(const char *target, struct problem *problem)
{
    struct process process;
    pid_t pid = strlen(target) < 10 ? (pid_t)strtol(target, NULL, 10) : 0;
    /* A thread's id, as top -H shows it, names its process. */
    if (process_read(pid, &process) && process_exists(process.leader))
        return process.leader;
    problem_set(problem, "no such process: %s; `gctop list` shows what can be watched", target);
    return 0;
}

bool names_is_name(const char *target)
{
    static const char *const suffixes[] = {".zst", ".jsonl", ".json", ".gctop", ".sock", ".1"};
    struct stat info;
    if (!target || !target[strspn(target, "0123456789")] || strchr(target, '/'))
        return false;
    const char *suffix = strrchr(target, '.');
    /* A node's name may end in an address, such as shop@10.0.0.1. */
    for (size_t i = 0; suffix && !strchr(target, '@') && i < LENGTH(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return false;
    return lstat(target, &info) != 0 && errno == ENOENT;
}

static bool starts_with_word(const char *text, const char *word, const char *separators)
{
    return strncasecmp(text, word, strlen(word)) == 0 && strchr(separators, text[strlen(word)]);
}

static bool has_word(const char *title, const char *word)
{
    for (const char *at = title; (at = strcasestr(at, word)); at++)
        if ((at == title || strchr(" [(", at[-1])) && starts_with_word(at, word, " :])"))
            return true;
    return false;
}

/* org.example.Shop goes by Shop too, shop.jar and shop@host by shop, and shop by shop@host. */
static bool is_identified_as(pid_t pid, const char *name)
{
    char own[MAX_NAME_BYTES];
    if (!runtimes_identify(pid, own))
        return false;
    const char *dot = strchr(own, '@') ? NULL : strrchr(own, '.');
    if (dot && strcmp(dot, ".jar") == 0)
        return starts_with_word(own, name, ".");
    return starts_with_word(own, name, "@") || (dot && strcasecmp(dot + 1, name) == 0) ||
           starts_with_word(name, own, "@");
}

/* The first word of its title or command line, without any folder. */
static const char *first_word(char *const *arguments, char word[static MAX_NAME_BYTES])
{
    size_t length = process_is_title(arguments) ? strcspn(*arguments, " :") : strlen(*arguments);
    const char *slash = memrchr(*arguments, '/', length), *start = slash ? slash + 1 : *arguments;
    snprintf(word, MAX_NAME_BYTES, "%.*s", (int)(*arguments + length - start), start);
    return word;
}

static enum match match_process(pid_t pid, const char *name)
{
    char text[PATH_MAX];
    process_executable(pid, text, sizeof text);
    char **arguments = process_arguments(pid);
    enum match match = NO_MATCH;
    if (!*arguments || prefix_has_program(text))
        match = NO_MATCH;
    else if (strcasecmp(basename(text), name) == 0 ||
             strcasecmp(procfs_thread_name(pid, pid, text), name) == 0 ||
             strcasecmp(first_word(arguments, text), name) == 0 || is_identified_as(pid, name))
        match = WHOLE_NAME;
    else if (process_is_title(arguments) && has_word(*arguments, name))
        match = WORD_OF_TITLE;
    free((void *)arguments);
    return match;
}

static bool has_ancestor_among(pid_t pid, const pid_t *pids)
{
    while ((pid = procfs_parent(pid)))
        for (const pid_t *other = pids; *other; other++)
            if (*other == pid)
                return true;
    return false;
}

pid_t *names_find(const char *name)
{
    pid_t *pids = process_all();
    size_t count = 0, root_count = 0;
    enum match best = WORD_OF_TITLE;
    for (const pid_t *pid = pids; *pid; pid++) {
        enum match match = match_process(*pid, name);
        if (match > best)
            count = 0;
        if (match >= best) {
            pids[count++] = *pid;
            best = match;
        }
    }
    pids[count] = 0;
    pid_t *roots = must(calloc(count + 1, sizeof *roots));
    for (const pid_t *pid = pids; *pid; pid++)
        if (!has_ancestor_among(*pid, pids))
            roots[root_count++] = *pid;
    free(pids);
    return roots;
}

static void list_matches(const char *name, const pid_t *pids, struct problem *problem)
{
    size_t count = 0;
    while (pids[count])
        count++;
    problem_set(problem, "%zu processes are called %s; give one's pid:", count, name);
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        char title[LISTED_TITLE_BYTES];
        procfs_title(pids[i], title, sizeof title);
        problem_set(problem, "%s%s %d (%s)", problem->text, i ? "," : "", pids[i], title);
    }
    if (count > MAX_LISTED)
        problem_set(problem, "%s, and %zu more", problem->text, count - MAX_LISTED);
}

pid_t names_find_one(const char *name, struct problem *problem)
{
    pid_t *pids = names_find(name), found = *pids && !pids[1] ? *pids : 0;
    if (!*pids)
        problem_set(problem,
                    "no such pid, socket or recording, and no process of that name: %s; to start "
                    "a program, put -- before it",
                    name);
    else if (!found)
        list_matches(name, pids, problem);
    free(pids);
    return found;
}

const char *names_of_service(pid_t pid, char name[static MAX_NAME_BYTES])
{
    if (runtimes_identify(pid, name))
        return name;
    char **arguments = process_arguments(pid);
    if (process_is_title(arguments))
        first_word(arguments, name);
    else
        procfs_thread_name(pid, pid, name);
    free((void *)arguments);
    return name;
}
