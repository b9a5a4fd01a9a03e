#include "runtime/common/java_options.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/procfs.h"

enum { MAX_OPTION_FILES = 16 };

/* Appends a file, with spaces between its words. */
static bool append(FILE *options, int fd)
{
    struct stat info;
    size_t size;
    char *text = fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode)
                     ? procfs_read_whole(fd, &size)
                     : NULL;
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
                                        "-XX:Flags=", "-XX:VMOptionsFile=", NULL};
    for (; text[*at]; ++*at) {
        for (size_t i = 0; marks[i]; i++) {
            if (strncmp(text + *at, marks[i], strlen(marks[i])) == 0) {
                *at += strlen(marks[i]);
                return strndup(text + *at, strcspn(text + *at, " "));
            }
        }
    }
    return NULL;
}

static void append_environment(FILE *options, int environment)
{
    static const char *const names[] = {
        "JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=", NULL};
    size_t size;
    char *all = procfs_read_whole(environment, &size);
    for (const char *entry = all; all && entry < all + size; entry += strlen(entry) + 1)
        for (size_t i = 0; names[i]; i++)
            if (strncmp(entry, names[i], strlen(names[i])) == 0)
                fprintf(options, "%s ", entry);
    free(all);
}

char *java_options_gather(const struct java_command *command, bool *complete)
{
    char *text = NULL;
    size_t size, at = 0, files = 0;
    FILE *options = open_memstream(&text, &size);
    *complete = options && append(options, command->arguments);
    if (!options)
        return NULL;
    append_environment(options, command->environment);
    for (char *name; fflush(options) == 0 && (name = next_option_file(text, &at));) {
        int fd = ++files <= MAX_OPTION_FILES ? command->open_file(command->context, name) : -1;
        *complete &= append(options, fd);
        if (fd >= 0)
            close(fd);
        free(name);
    }
    if (fclose(options) == 0)
        return text;
    *complete = false;
    free(text);
    return NULL;
}

/* A pipe is not even opened: its contents are for the JVM, and can be read only once. */
static int open_regular_file(const void *context, const char *path)
{
    bool *const *saw_pipe = context;
    struct stat info;
    if (stat(path, &info) != 0)
        return -1;
    **saw_pipe |= S_ISFIFO(info.st_mode);
    return S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

bool java_options_forbid_agents(void)
{
    static const char *const dumping[] = {
        "ArchiveClassesAtExit",     "-Xshare:dump",           "+DumpSharedSpaces",
        "+AutoCreateSharedArchive", "+RecordDynamicDumpInfo", "AOTCacheOutput",
        "AOTMode=record",           "AOTMode=create",         NULL};
    bool forbidden = false, complete;
    struct java_command command = {.arguments = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC),
                                   .environment = open("/proc/self/environ", O_RDONLY | O_CLOEXEC),
                                   .open_file = open_regular_file,
                                   .context = &(bool *){&forbidden}};
    char *options = java_options_gather(&command, &complete);
    for (size_t i = 0; options && dumping[i]; i++)
        forbidden |= strstr(options, dumping[i]) != NULL;
    free(options);
    close(command.arguments);
    close(command.environment);
    return forbidden;
}
