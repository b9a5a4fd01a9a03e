#include "runtime/common/maps.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "runtime/common/procfs.h"

struct visitor {
    bool (*visit)(void *context, const struct mapping *mapping);
    void *context;
};

static bool parse_hex(char **at, char separator, uint64_t *number)
{
    char *start = *at;
    *number = strtoull(start, at, 16);
    return *at > start && *(*at)++ == separator;
}

bool maps_parse_line(char *line, struct mapping *mapping)
{
    uint64_t major, minor;
    if (!parse_hex(&line, '-', &mapping->start) || !parse_hex(&line, ' ', &mapping->end) ||
        strnlen(line, 5) < 5)
        return false;
    mapping->readable = line[0] == 'r';
    mapping->writable = line[1] == 'w';
    mapping->executable = line[2] == 'x';
    mapping->shared = line[3] == 's';
    line += 5;
    if (!parse_hex(&line, ' ', &mapping->offset) || !parse_hex(&line, ':', &major) ||
        !parse_hex(&line, ' ', &minor))
        return false;
    mapping->device = makedev(major, minor);
    mapping->inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    mapping->deleted = procfs_strip_deleted(line);
    mapping->path = line;
    return true;
}

static bool visit_line(void *context, char *line)
{
    const struct visitor *visitor = context;
    struct mapping mapping;
    return !maps_parse_line(line, &mapping) || visitor->visit(visitor->context, &mapping);
}

bool maps_each_in(int fd, bool (*visit)(void *context, const struct mapping *mapping),
                  void *context)
{
    return procfs_each_line(fd, visit_line, &(struct visitor){.visit = visit, .context = context});
}

bool maps_each(pid_t pid, bool (*visit)(void *context, const struct mapping *mapping),
               void *context)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", procfs_live_thread(pid));
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool read = maps_each_in(fd, visit, context);
    close(fd);
    return read;
}
