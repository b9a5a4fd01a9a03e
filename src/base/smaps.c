#include "src/base/smaps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/procfs.h"
#include "src/base/problem.h"

enum { ARENA_BYTES = 64 << 20, MAX_GUARD_BYTES = 64 << 10, MAX_STACK_BYTES = 256 << 20 };

enum kind { MALLOC, STACKS, CODE, GENERATED_CODE, FILES, SHARED, ANONYMOUS, KIND_COUNT };

static const struct {
    const char *id, *name;
} kinds[KIND_COUNT] = {
    [MALLOC] = {.id = "malloc", .name = "malloc arenas"},
    [STACKS] = {.id = "stacks", .name = "Thread stacks"},
    [CODE] = {.id = "code", .name = "Code of the program and its libraries"},
    [GENERATED_CODE] = {.id = "generated_code", .name = "Generated code"},
    [FILES] = {.id = "files", .name = "Mapped files"},
    [SHARED] = {.id = "shared", .name = "Shared memory"},
    [ANONYMOUS] = {.id = "anonymous", .name = "Other anonymous (large mallocs, mmap)"},
};

/* These get their memory from plain mmap, so only their presence tells whose it is. */
static const char *const allocators[] = {"jemalloc", "tcmalloc", "mimalloc"};

struct reader {
    const struct smaps_ranges *ranges;
    struct smaps_parts *parts;
    const char *allocator;
    uint64_t guard_end; /* of the latest mapping that looks like a stack's guard */
    /* The mapping whose figures are being read. */
    uint64_t start, end;
    enum kind kind;
    char label[SMAPS_NAME_BYTES]; /* the program's own name for it, or "" */
    bool arena_aligned;
    int64_t resident_bytes, proportional_bytes, anonymous_bytes;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_shared_memory(const char *path)
{
    static const char *const starts[] = {"/dev/shm/", "/dev/zero", "/SYSV",
                                         "/memfd:", "/anon_hugepage"};
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (starts_with(path, starts[i]))
            return true;
    return *path != '/';
}

static enum kind kind_of(const struct reader *reader, const struct mapping *mapping)
{
    bool has_file = *mapping->path == '/';
    if (mapping->executable)
        return has_file ? (is_shared_memory(mapping->path) ? GENERATED_CODE : CODE)
               : starts_with(mapping->path, "[v") ? CODE
                                                  : GENERATED_CODE;
    if (mapping->shared && is_shared_memory(mapping->path))
        return SHARED;
    if (has_file)
        return FILES;
    if (strcmp(mapping->path, "[heap]") == 0 || strstr(mapping->path, "glibc: malloc"))
        return MALLOC;
    bool guarded =
        mapping->start == reader->guard_end && mapping->end - mapping->start <= MAX_STACK_BYTES;
    return guarded || strstr(mapping->path, "stack") ? STACKS : ANONYMOUS;
}

static void begin_mapping(struct reader *reader, const struct mapping *mapping)
{
    uint64_t size = mapping->end - mapping->start;
    const char *label =
        starts_with(mapping->path, "[anon:") ? mapping->path + strlen("[anon:") : "";
    reader->start = mapping->start;
    reader->end = mapping->end;
    reader->kind = kind_of(reader, mapping);
    reader->arena_aligned =
        !*mapping->path && mapping->writable && mapping->start % ARENA_BYTES == 0;
    label += strspn(label, " ");
    snprintf(reader->label, sizeof reader->label, "%.*s", (int)strcspn(label, "]"), label);
    if (!mapping->readable && *mapping->path != '/' && size <= MAX_GUARD_BYTES)
        reader->guard_end = mapping->end;
    for (size_t i = 0; reader->kind == CODE && i < LENGTH(allocators); i++)
        if (strstr(strrchr(mapping->path, '/') ? strrchr(mapping->path, '/') : "", allocators[i]))
            reader->allocator = allocators[i];
}

/* The built-in kinds come first. When there is no room for another name, it counts as `fallback`.
 */
static struct smaps_part *part_named(struct smaps_parts *parts, const char *name,
                                     enum kind fallback)
{
    for (size_t i = 0; i < parts->count; i++)
        if (strcmp(parts->at[i].id, name) == 0)
            return &parts->at[i];
    if (parts->count == SMAPS_MAX_PARTS)
        return &parts->at[fallback];
    struct smaps_part *part = &parts->at[parts->count++];
    snprintf(part->id, sizeof part->id, "%s", name);
    snprintf(part->name, sizeof part->name, "%s", name);
    return part;
}

/* Moves so many of the mapping's resident bytes, and their share of the rest, into a part. */
static void charge(struct reader *reader, struct smaps_part *part, int64_t bytes)
{
    if (bytes > reader->resident_bytes)
        bytes = reader->resident_bytes;
    if (bytes <= 0)
        return;
    int64_t proportional = (int64_t)((double)reader->proportional_bytes *
                                     ((double)bytes / (double)reader->resident_bytes));
    part->resident_bytes += bytes;
    part->proportional_bytes += proportional;
    reader->resident_bytes -= bytes;
    reader->proportional_bytes -= proportional;
}

/* The kernel merges neighbours, so a mapping can reach past a range. It is then divided by length.
 */
static void charge_ranges(struct reader *reader)
{
    double density = (double)reader->resident_bytes / (double)(reader->end - reader->start);
    for (size_t i = 0; i < reader->ranges->count; i++) {
        const struct smaps_range *range = &reader->ranges->at[i];
        uint64_t from = range->start > reader->start ? range->start : reader->start;
        uint64_t to = range->end < reader->end ? range->end : reader->end;
        if (from < to)
            charge(reader, part_named(reader->parts, range->name, reader->kind),
                   (int64_t)(density * (double)(to - from) + 0.5));
    }
}

static void end_mapping(struct reader *reader, const char *flags)
{
    struct smaps_part *parts = reader->parts->at;
    /* A thread's arena in glibc is aligned to its largest size, and reserves no swap. */
    if (reader->kind == ANONYMOUS && reader->arena_aligned && strstr(flags, " nr"))
        reader->kind = MALLOC;
    if (reader->resident_bytes > 0) {
        charge_ranges(reader);
        /* Pages of a file that the program has written to, such as its globals, are its own. */
        if (reader->kind == FILES || reader->kind == CODE)
            charge(reader, &parts[ANONYMOUS], reader->anonymous_bytes);
        charge(reader,
               reader->kind == ANONYMOUS && *reader->label
                   ? part_named(reader->parts, reader->label, ANONYMOUS)
                   : &parts[reader->kind],
               reader->resident_bytes);
    }
    reader->resident_bytes = reader->proportional_bytes = reader->anonymous_bytes = 0;
}

static void read_figure(const char *line, const char *label, int64_t *bytes)
{
    if (starts_with(line, label))
        *bytes = strtoll(line + strlen(label), NULL, 10) * 1024;
}

static bool on_line(void *context, char *line)
{
    struct reader *reader = context;
    struct mapping mapping;
    /* The names of figures start with a capital, and addresses never do. */
    if (*line < 'A' || *line > 'Z') {
        if (maps_parse_line(line, &mapping) && mapping.start < mapping.end)
            begin_mapping(reader, &mapping);
    } else if (starts_with(line, "VmFlags:")) {
        end_mapping(reader, line);
    } else {
        read_figure(line, "Rss:", &reader->resident_bytes);
        read_figure(line, "Pss:", &reader->proportional_bytes);
        read_figure(line, "Anonymous:", &reader->anonymous_bytes);
    }
    return true;
}

static void begin_parts(struct smaps_parts *parts)
{
    *parts = (struct smaps_parts){0};
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        struct smaps_part *part = part_named(parts, kinds[kind].id, ANONYMOUS);
        snprintf(part->name, sizeof part->name, "%s", kinds[kind].name);
    }
}

static bool drop_empty_parts(struct smaps_parts *parts)
{
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++)
        if (parts->at[i].resident_bytes > 0)
            parts->at[kept++] = parts->at[i];
    parts->count = kept;
    return kept;
}

bool smaps_split(int fd, const struct smaps_ranges *ranges, struct smaps_parts *parts)
{
    struct reader reader = {.ranges = ranges, .parts = parts};
    begin_parts(parts);
    if (!procfs_each_line(fd, on_line, &reader))
        return false;
    if (reader.allocator)
        snprintf(parts->at[ANONYMOUS].name, SMAPS_NAME_BYTES, "%s heap, and other anonymous",
                 reader.allocator);
    return drop_empty_parts(parts);
}

static bool split_by_status(const struct procfs_status *status, struct smaps_parts *parts)
{
    begin_parts(parts);
    parts->at[ANONYMOUS].resident_bytes = status->anonymous_bytes;
    parts->at[FILES].resident_bytes = status->file_bytes;
    parts->at[SHARED].resident_bytes = status->shared_bytes;
    snprintf(parts->at[ANONYMOUS].name, SMAPS_NAME_BYTES, "Anonymous (no right to read its map)");
    snprintf(parts->at[FILES].name, SMAPS_NAME_BYTES, "Code and mapped files");
    for (size_t i = 0; i < parts->count; i++)
        parts->at[i].proportional_bytes = -1;
    return drop_empty_parts(parts);
}

bool smaps_read(pid_t pid, const struct smaps_ranges *ranges, struct smaps_parts *parts)
{
    struct procfs_status status;
    char path[32];
    if (!procfs_status(pid, &status))
        return false;
    snprintf(path, sizeof path, "/proc/%d/smaps", status.live_thread);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (errno == EACCES || errno == EPERM) && split_by_status(&status, parts);
    bool split = smaps_split(fd, ranges, parts);
    close(fd);
    return split;
}
