#include "src/recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/model/decode.h"
#include "src/model/wire.h"
#include "src/recording/catalog.h"

struct recording {
    struct catalog catalog;
    char *path, *warning;
    /* What recording_sample gave last, which the next one's rates probably start from. */
    const struct sample *latest;
    size_t latest_position;
};

bool recording_is_named_by(const char *target)
{
    struct stat info;
    return target && target[strspn(target, "0123456789")] && stat(target, &info) == 0 &&
           (S_ISREG(info.st_mode) || S_ISFIFO(info.st_mode));
}

/* What comes through a pipe, as in `gctop <(ssh host cat FILE)`, has to be kept to be sought in. */
static int open_seekable(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || lseek(fd, 0, SEEK_CUR) == 0)
        return fd;
    FILE *copy = tmpfile();
    char bytes[1 << 16];
    ssize_t got = -1;
    while (copy && (got = read(fd, bytes, sizeof bytes)) > 0 && fwrite(bytes, got, 1, copy))
        continue;
    close(fd);
    fd = !got && fflush(copy) == 0 ? dup(fileno(copy)) : -1;
    if (copy)
        fclose(copy);
    return fd;
}

static bool has_samples(const struct catalog *catalog, struct problem *problem)
{
    return catalog->entry_count ||
           problem_set(problem, !catalog->file.size       ? "is empty: it has no sample"
                                : catalog->damaged_places ? "is damaged, and has no whole sample"
                                : catalog->torn ? "is cut short before its first whole sample"
                                                : "has no sample");
}

struct recording *recording_open(const char *path, const struct progress *progress,
                                 struct problem *problem)
{
    int fd = open_seekable(path);
    if (fd < 0) {
        problem_set(problem, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct recording *recording = must(calloc(1, sizeof *recording));
    struct catalog *catalog = &recording->catalog;
    recording->path = must(strdup(path));
    if (!catalog_open(catalog, fd, progress, problem) || !has_samples(catalog, problem)) {
        problem_set(problem, "%s %s", path, problem->text);
        recording_close(recording);
        return NULL;
    }
    if (catalog->damaged_places)
        recording->warning =
            must_format("%s is damaged; the samples that cannot be read are left out", path);
    else if (catalog->torn)
        recording->warning =
            must_format("%s is cut short or still being recorded; reading its %zu whole sample%s",
                        path, catalog->entry_count, catalog->entry_count == 1 ? "" : "s");
    return recording;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    catalog_close(&recording->catalog);
    sample_release(recording->latest);
    free(recording->path);
    free(recording->warning);
    free(recording);
}

const char *recording_warning(const struct recording *recording)
{
    return recording->warning;
}

size_t recording_target_count(const struct recording *recording)
{
    return recording->catalog.target_count;
}

const struct recorded_target *recording_target(const struct recording *recording, size_t target)
{
    return &recording->catalog.targets[target].facts;
}

int64_t recording_time_ms(const struct recording *recording, size_t target, size_t number)
{
    return recording->catalog.entries[recording->catalog.targets[target].positions[number]].time_ms;
}

/* No binary search: the wall clock can be set back. */
size_t recording_nearest(const struct recording *recording, size_t target, int64_t time_ms)
{
    size_t nearest = 0;
    for (size_t i = 1; i < recording_target(recording, target)->sample_count; i++)
        if (llabs(recording_time_ms(recording, target, i) - time_ms) <
            llabs(recording_time_ms(recording, target, nearest) - time_ms))
            nearest = i;
    return nearest;
}

size_t recording_length(const struct recording *recording)
{
    return recording->catalog.entry_count;
}

size_t recording_target_at(const struct recording *recording, size_t position)
{
    return recording->catalog.entries[position].target;
}

static struct schema *read_schema(struct catalog *catalog, uint32_t hello, struct problem *problem)
{
    size_t size;
    const char *line = catalog_line(catalog, catalog->hellos[hello].address, &size);
    json_t *object = line ? wire_parse(line, size, problem) : NULL;
    char *text = json_dumps(json_object_get(object, "hello"), JSON_COMPACT);
    struct schema *schema = text ? decode_hello(text, strlen(text), problem) : NULL;
    if (schema) {
        schema->recorded = arena_array(&schema->arena, 1, sizeof *schema->recorded);
        schema->recorded_hello = hello;
        schema->from_start = wire_flag(object, "from_start");
        wire_to_selections(json_object_get(object, "select"), schema, schema->recorded);
    }
    free(text);
    json_decref(object);
    return schema;
}

/* `near` is another sample, whose schema is used again if it is the right one; or NULL. */
static struct sample *read_sample(struct recording *recording, size_t position,
                                  const struct sample *before, const struct sample *near,
                                  struct problem *problem)
{
    struct catalog *catalog = &recording->catalog;
    const struct entry *entry = &catalog->entries[position];
    size_t size;
    *problem->text = '\0';
    const struct schema *schema = near && near->schema->recorded_hello == entry->hello
                                      ? schema_retain(near->schema)
                                      : read_schema(catalog, entry->hello, problem);
    const char *line = schema ? catalog_line(catalog, entry->address, &size) : NULL;
    struct sample *sample = line ? decode_sample(schema, line, size, before, problem) : NULL;
    schema_release(schema);
    if (sample && !sample->time_ms) {
        sample_release(sample);
        sample = NULL;
    }
    if (!sample)
        problem_set(problem, "%s is damaged at sample %zu%s%s", recording->path, position + 1,
                    *problem->text ? ": its target " : "", problem->text);
    return sample;
}

struct sample *recording_read(struct recording *recording, size_t position,
                              const struct sample *before, struct problem *problem)
{
    return read_sample(recording, position, before, before, problem);
}

const struct sample *recording_sample(struct recording *recording, size_t target, size_t number,
                                      struct problem *problem)
{
    const uint32_t *positions = recording->catalog.targets[target].positions;
    const struct sample *latest = recording->latest, *previous = NULL;
    if (latest && recording->latest_position == positions[number])
        return sample_retain(latest);
    if (number && latest && recording->latest_position == positions[number - 1])
        previous = sample_retain(latest);
    else if (number)
        previous = read_sample(recording, positions[number - 1], NULL, latest, problem);
    const struct sample *sample =
        read_sample(recording, positions[number], previous, previous ? previous : latest, problem);
    if (sample) {
        sample_replace(&recording->latest, sample);
        recording->latest_position = positions[number];
    }
    sample_release(previous);
    return sample;
}

uint64_t recording_advice_mark(struct recording *recording, size_t position)
{
    static const char key[] = "{\"rule\":\"";
    struct catalog *catalog = &recording->catalog;
    size_t size = 0;
    uint64_t mark = 0;
    const char *line = catalog_line(catalog, catalog->entries[position].address, &size);
    for (const char *at = line; at && (at = memmem(at, line + size - at, key, strlen(key)));)
        for (at += strlen(key); at < line + size && *at != '"'; at++)
            mark = mark * 31 + (unsigned char)*at;
    return mark;
}

static uint64_t advice_mark_of(struct recording *recording, size_t target, size_t number)
{
    return recording_advice_mark(recording, recording->catalog.targets[target].positions[number]);
}

bool recording_find_advice(struct recording *recording, size_t target, int direction,
                           size_t *number)
{
    size_t count = recording_target(recording, target)->sample_count;
    /* Below 0 it wraps round, which ends the loop too. */
    for (size_t at = *number + direction; at < count; at += direction) {
        uint64_t mark = advice_mark_of(recording, target, at);
        if (mark && (!at || mark != advice_mark_of(recording, target, at - 1))) {
            *number = at;
            return true;
        }
    }
    return false;
}
