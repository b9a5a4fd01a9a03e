#include "src/recording/catalog.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/base/timestamp.h"
#include "src/model/wire.h"

enum { MAX_ENTRIES = 20000000, READ_BYTES = 1 << 17 };

#define NONE SIZE_MAX

struct scan {
    struct catalog *catalog;
    const struct progress *progress;
    struct problem *problem;
    bool headed, failed;
    /* The latest hello of each number in the file; and our number for each pid and instance. */
    json_t *by_number, *by_instance;
    char *text;
    size_t held, room;
};

/* Makes room for one more. An array's room is the power of two that its count has reached. */
static void *grown(void *array, size_t count, size_t size)
{
    return count & (count - 1) ? array : must(reallocarray(array, count ? 2 * count : 1, size));
}

static void refuse(struct scan *scan, const char *why)
{
    scan->failed = !problem_set(scan->problem, "%s", why);
}

static size_t number_in(const json_t *map, const char *key)
{
    const json_t *target = json_object_get(map, key);
    return target ? (size_t)json_integer_value(target) : NONE;
}

static void take_sample(struct scan *scan, struct line_address address, json_int_t number,
                        int64_t time_ms)
{
    struct catalog *catalog = scan->catalog;
    char key[24];
    snprintf(key, sizeof key, "%lld", number);
    size_t hello = number_in(scan->by_number, key);
    if (hello == NONE) {
        catalog->damaged_places += !catalog->damaged_places;
        return;
    }
    if (catalog->entry_count == MAX_ENTRIES) {
        refuse(scan, "has more than 20 million samples; record with --max-size");
        return;
    }
    uint32_t target = catalog->hellos[hello].target;
    struct catalog_target *owner = &catalog->targets[target];
    if (!owner->facts.sample_count)
        owner->facts.first_ms = time_ms;
    owner->facts.last_ms = time_ms;
    owner->positions = grown(owner->positions, owner->facts.sample_count, sizeof(uint32_t));
    owner->positions[owner->facts.sample_count++] = (uint32_t)catalog->entry_count;
    catalog->entries = grown(catalog->entries, catalog->entry_count, sizeof(struct entry));
    catalog->entries[catalog->entry_count++] = (struct entry){
        .address = address, .time_ms = time_ms, .target = target, .hello = (uint32_t)hello};
}

static size_t add_target(struct catalog *catalog, const json_t *hello)
{
    const char *name = wire_text(hello, "name"), *runtime = wire_text(hello, "runtime");
    catalog->targets = grown(catalog->targets, catalog->target_count, sizeof *catalog->targets);
    struct catalog_target *target = &catalog->targets[catalog->target_count];
    *target = (struct catalog_target){.facts.pid =
                                          (pid_t)json_integer_value(json_object_get(hello, "pid"))};
    snprintf(target->facts.name, sizeof target->facts.name, "%s", name ? name : "");
    target->facts.is_tree = wire_is_tree(hello);
    snprintf(target->facts.runtime, sizeof target->facts.runtime, "%s", runtime ? runtime : "");
    return catalog->target_count++;
}

/* A process that is introduced again, after an append or a rotation, is the target that it was. */
static void take_hello(struct scan *scan, struct line_address address, json_int_t number,
                       const json_t *hello)
{
    struct catalog *catalog = scan->catalog;
    const char *instance = wire_text(hello, "instance");
    char key[256];
    /* A tree outlives its root. */
    double pid = wire_is_tree(hello) ? 0 : wire_number(hello, "pid");
    snprintf(key, sizeof key, "%.0f %s", pid, instance ? instance : "");
    size_t target = instance ? number_in(scan->by_instance, key) : NONE;
    if (target == NONE)
        target = add_target(catalog, hello);
    if (instance)
        json_object_set_new_nocheck(scan->by_instance, key, json_integer((json_int_t)target));
    snprintf(key, sizeof key, "%lld", number);
    json_object_set_new(scan->by_number, key, json_integer((json_int_t)catalog->hello_count));
    catalog->hellos = grown(catalog->hellos, catalog->hello_count, sizeof *catalog->hellos);
    catalog->hellos[catalog->hello_count++] =
        (struct hello_line){.address = address, .target = (uint32_t)target};
}

static const char *why_no_header(const json_t *object, const char *line, size_t size)
{
    if (size > 2 && memcmp(line, "\x1f\x8b", 2) == 0)
        return "is compressed with gzip; unpack it first";
    if (size > 2 && memcmp(line, "\xff\xfe", 2) == 0)
        return "is in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`";
    if (size == 1 && *line == '{')
        return "is not a recording, which has one JSON object a line; if it was one, `jq -c .` "
               "restores it";
    if (json_is_object(json_object_get(object, "target")))
        return "is the output of gctop -b, not a recording; make one with `gctop record`";
    if (json_object_get(object, "target"))
        return "has lost the first lines of a recording, which name its format and its targets";
    return "is not a gctop recording; to start a program, put -- before it";
}

static void take_header(struct scan *scan, const json_t *object, const char *line, size_t size)
{
    json_int_t version = json_integer_value(json_object_get(object, FORMAT_KEY));
    scan->headed = true;
    if (version < 1)
        refuse(scan, why_no_header(object, line, size));
    else if (version > FORMAT_VERSION)
        scan->failed =
            !problem_set(scan->problem,
                         "is in recording format %lld, and this gctop reads only %d: upgrade gctop",
                         version, FORMAT_VERSION);
}

/* The writer puts these two first, so that a sample need not be parsed to be listed. */
static bool read_prefix(const char *line, size_t size, json_int_t *number, int64_t *time_ms)
{
    char start[72], digits[10], time[25];
    int length = 0;
    snprintf(start, sizeof start, "%.*s", (int)(size < sizeof start ? size : sizeof start), line);
    if (sscanf(start, "{\"target\":%9[0-9],\"time\":\"%24[^\"]\"%n", digits, time, &length) < 2 ||
        !length)
        return false;
    *number = strtol(digits, NULL, 10);
    *time_ms = timestamp_parse(time);
    return true;
}

/* A line with no newline after it counts only if it is whole. Returns false if it is not. */
static bool take_line(struct scan *scan, struct line_address address, const char *line, size_t size,
                      bool terminated)
{
    struct problem ignored;
    json_int_t number;
    int64_t time_ms;
    if (!scan->headed && size >= 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3, size -= 3;
    while (size && strchr(" \t\r", line[size - 1]) && line[size - 1])
        size--;
    if (!size)
        return true;
    if (scan->headed && terminated && read_prefix(line, size, &number, &time_ms)) {
        take_sample(scan, address, number, time_ms);
        return true;
    }
    json_t *object = wire_parse(line, size, &ignored);
    const char *header = "{\"" FORMAT_KEY "\":1";
    bool parsed = object, cut_header = !terminated && !parsed &&
                                       !memcmp(line, header, (size_t)fmin(size, strlen(header)));
    number = json_integer_value(json_object_get(object, "target"));
    if (scan->headed ? json_object_get(object, FORMAT_KEY) && !number : !cut_header)
        take_header(scan, object, line, size);
    else if (number && wire_text(object, "time"))
        take_sample(scan, address, number, timestamp_parse(wire_text(object, "time")));
    else if (number && json_is_object(json_object_get(object, "hello")))
        take_hello(scan, address, number, json_object_get(object, "hello"));
    else if (!parsed && terminated)
        scan->catalog->damaged_places++;
    json_decref(object);
    return parsed;
}

static struct line_address add_chunk(struct catalog *catalog, struct chunk chunk)
{
    catalog->chunks = grown(catalog->chunks, catalog->chunk_count, sizeof chunk);
    catalog->chunks[catalog->chunk_count] = chunk;
    return (struct line_address){.chunk = (uint32_t)catalog->chunk_count++};
}

/* False if the frame has to be read after all, because it has a header or a hello. */
static bool take_index(struct scan *scan, off_t frame, const struct index *index)
{
    size_t count = le32toh(index->line_count), size = le32toh(index->text_bytes);
    uint64_t base_ms = le64toh(index->base_ms);
    bool usable =
        scan->headed && size <= FRAME_TEXT_BYTES + MAX_STORED_LINE_BYTES && base_ms < INT64_MAX / 2;
    for (size_t i = 0; i < count; i++)
        usable = usable && index->lines[i].target;
    if (!usable)
        return false;
    struct line_address address = add_chunk(
        scan->catalog, (struct chunk){.place.frame = frame, .size = size, .indexed = true});
    for (; address.line < count; address.line++)
        take_sample(scan, address, le32toh(index->lines[address.line].target),
                    (int64_t)base_ms + le32toh(index->lines[address.line].after_base_ms));
    return true;
}

static void tell_progress(const struct scan *scan, off_t offset)
{
    if (scan->progress)
        scan->progress->tell(scan->progress->context,
                             (double)offset / (double)scan->catalog->file.size);
}

/* Takes a line that starts at `place` into the open chunk, or into a new one. */
static bool take_text(struct scan *scan, struct line_address *address, struct place place,
                      const char *line, size_t size, bool terminated)
{
    struct catalog *catalog = scan->catalog;
    if (!place.skip || catalog->chunks[address->chunk].size >= FRAME_TEXT_BYTES)
        *address = add_chunk(catalog, (struct chunk){.place = place});
    bool whole = take_line(scan, *address, line, size, terminated);
    address->line++;
    if (whole || terminated)
        catalog->chunks[address->chunk].size += size + terminated;
    return whole;
}

static size_t read_more(struct scan *scan)
{
    if (scan->held + READ_BYTES > scan->room)
        scan->text = must(realloc(scan->text, scan->room = 2 * scan->held + READ_BYTES));
    return unpack_read(&scan->catalog->file, scan->text + scan->held, READ_BYTES);
}

/* Reads until a frame and a line end together, and returns that offset; or 0 if they never do. */
static off_t scan_text(struct scan *scan, off_t frame)
{
    struct unpack *file = &scan->catalog->file;
    struct place place = {.frame = frame};
    struct line_address address = {0};
    unpack_seek(file, place);
    scan->held = 0;
    for (off_t before = -1; !scan->failed;) {
        size_t got = read_more(scan);
        char *line = scan->text, *from = line + scan->held, *end = from + got;
        for (char *stop; !scan->failed && (stop = memchr(from, '\n', end - from));
             from = line = stop + 1) {
            take_text(scan, &address, place, line, stop - line, true);
            place.skip += stop + 1 - line;
        }
        memmove(scan->text, line, scan->held = end - line);
        tell_progress(scan, unpack_offset(file));
        if (scan->held > MAX_STORED_LINE_BYTES)
            refuse(scan, "has a line of more than 17 MiB, which no recording has");
        if (file->zstd && file->between_frames && !scan->held && !file->error)
            return unpack_offset(file);
        if (!got && unpack_offset(file) == before)
            break;
        before = unpack_offset(file);
    }
    bool whole = scan->failed || !scan->held ||
                 take_text(scan, &address, place, scan->text, scan->held, false);
    return whole && file->between_frames && !file->error ? file->size : 0;
}

/* Any digit of a frame that fails its checksum may be wrong. */
static void forget_samples_from(struct catalog *catalog, size_t position)
{
    while (catalog->entry_count > position) {
        struct catalog_target *owner =
            &catalog->targets[catalog->entries[--catalog->entry_count].target];
        size_t left = --owner->facts.sample_count;
        if (left)
            owner->facts.last_ms = catalog->entries[owner->positions[left - 1]].time_ms;
    }
}

static off_t scan_frame(struct scan *scan, off_t frame)
{
    struct catalog *catalog = scan->catalog;
    size_t position = catalog->entry_count;
    off_t next = scan_text(scan, frame);
    catalog->damaged_places += catalog->file.error != ZSTD_error_no_error;
    if (catalog->file.error == ZSTD_error_checksum_wrong)
        forget_samples_from(catalog, position);
    return next;
}

static void scan_file(struct scan *scan)
{
    struct catalog *catalog = scan->catalog;
    struct index index;
    for (off_t offset = 0, next; offset < catalog->file.size && !scan->failed; offset = next) {
        tell_progress(scan, offset);
        next = unpack_index(&catalog->file, offset, &index);
        if (!next || !take_index(scan, offset, &index))
            next = scan_frame(scan, offset);
        if (!next && catalog->file.zstd && (next = unpack_recover(&catalog->file, offset)))
            catalog->damaged_places++;
        if ((catalog->torn = !next))
            break;
        catalog->whole_bytes = next;
    }
}

/* A hello whose first sample was cut off names no target. */
static void drop_empty_targets(struct catalog *catalog)
{
    size_t kept = 0;
    for (size_t i = 0; i < catalog->target_count; i++) {
        struct catalog_target target = catalog->targets[i];
        for (size_t number = 0; number < target.facts.sample_count; number++)
            catalog->entries[target.positions[number]].target = (uint32_t)kept;
        if (target.facts.sample_count)
            catalog->targets[kept++] = target;
        else
            free(target.positions);
    }
    catalog->target_count = kept;
}

bool catalog_open(struct catalog *catalog, int fd, const struct progress *progress,
                  struct problem *problem)
{
    struct scan scan = {.catalog = catalog,
                        .progress = progress,
                        .problem = problem,
                        .by_number = json_object(),
                        .by_instance = json_object()};
    struct stat info = {0};
    fstat(fd, &info);
    *catalog = (struct catalog){.loaded = NONE};
    unpack_open(&catalog->file, fd, info.st_size);
    scan_file(&scan);
    drop_empty_targets(catalog);
    json_decref(scan.by_number);
    json_decref(scan.by_instance);
    free(scan.text);
    return !scan.failed;
}

void catalog_close(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->target_count; i++)
        free(catalog->targets[i].positions);
    free(catalog->targets);
    free(catalog->hellos);
    free(catalog->entries);
    free(catalog->chunks);
    free(catalog->text);
    unpack_close(&catalog->file);
}

/* Leaves `text` NULL if the chunk is damaged. */
static void load_chunk(struct catalog *catalog, size_t number)
{
    const struct chunk *chunk = &catalog->chunks[number];
    struct unpack *file = &catalog->file;
    /* Asking an indexed frame for a byte too many reads on to its checksum. */
    size_t size = 0, wanted = chunk->size + chunk->indexed;
    free(catalog->text);
    catalog->text = must(malloc(wanted + 1));
    catalog->loaded = number;
    unpack_seek(file, chunk->place);
    while (size < wanted) {
        off_t before = unpack_offset(file);
        size_t got = unpack_read(file, catalog->text + size, wanted - size);
        size += got;
        if ((!got && unpack_offset(file) == before) || (chunk->indexed && file->between_frames))
            break;
    }
    if (size != chunk->size || (chunk->indexed && file->error)) {
        free(catalog->text);
        catalog->text = NULL;
    }
}

const char *catalog_line(struct catalog *catalog, struct line_address address, size_t *size)
{
    if (catalog->loaded != address.chunk || address.line < catalog->next_line)
        catalog->next_offset = catalog->next_line = 0;
    if (catalog->loaded != address.chunk)
        load_chunk(catalog, address.chunk);
    size_t chunk_size = catalog->chunks[address.chunk].size;
    while (catalog->text && catalog->next_offset < chunk_size) {
        const char *line = catalog->text + catalog->next_offset;
        const char *stop = memchr(line, '\n', chunk_size - catalog->next_offset);
        *size = stop ? (size_t)(stop - line) : chunk_size - catalog->next_offset;
        if (catalog->next_line == address.line)
            return line;
        catalog->next_line++;
        catalog->next_offset += *size + 1;
    }
    return NULL;
}
