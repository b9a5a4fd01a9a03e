#include "src/recording/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/model/wire.h"
#include "src/recording/catalog.h"
#include "src/recording/pack.h"
#include "src/recording/recording.h"

/* A target that has been introduced in this file. */
struct introduced {
    struct introduced *next;
    const struct schema *schema;
    uint32_t number;
    struct row_index rows[MAX_TABLES]; /* those that were fresh in its last sample */
};

struct recorder {
    char *path, *older_path;
    int64_t max_bytes;
    struct pack pack;
    bool regular, created, started, from_start;
    struct catalog *inherited; /* what was in the file, until the first sample */
    struct introduced *targets;
    uint32_t last_number;
    int64_t largest_step_bytes;
    struct problem failure;
};

static void forget_rows(struct introduced *target)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        row_index_clear(&target->rows[i]);
}

/* Once nobody else holds a schema, no more samples can come under it. */
static void forget_targets(struct recorder *recorder, bool all)
{
    for (struct introduced **link = &recorder->targets, *target; (target = *link);) {
        if (!all && target->schema->references > 1) {
            link = &target->next;
            continue;
        }
        *link = target->next;
        forget_rows(target);
        schema_release(target->schema);
        free(target);
    }
}

static void drop_inherited(struct recorder *recorder)
{
    if (recorder->inherited)
        catalog_close(recorder->inherited);
    free(recorder->inherited);
    recorder->inherited = NULL;
}

/* How many chunks are in the torn frame, and have to be written again. */
static size_t torn_chunks(const struct catalog *catalog)
{
    size_t count = 0;
    while (count < catalog->chunk_count &&
           catalog->chunks[catalog->chunk_count - 1 - count].place.frame >= catalog->whole_bytes)
        count++;
    return count;
}

static bool inherit(struct recorder *recorder, struct problem *problem)
{
    struct catalog *catalog = recorder->inherited = must(malloc(sizeof *catalog));
    bool readable =
        catalog_open(catalog, fcntl(recorder->pack.fd, F_DUPFD_CLOEXEC, 0), NULL, problem);
    if (!catalog->file.size || (readable && catalog->file.zstd && torn_chunks(catalog) <= 1 &&
                                (catalog->chunk_count || !catalog->whole_bytes)))
        return true;
    return problem_set(problem,
                       "%s exists, and is %s; choose another name, or replace it with --overwrite",
                       recorder->path,
                       readable && catalog->entry_count ? "not as gctop compressed it"
                                                        : "no recording that gctop can add to");
}

static bool may_rotate(const struct recorder *recorder, enum recorder_mode mode,
                       struct problem *problem)
{
    if (!recorder->regular)
        return problem_set(problem, "--max-size needs a regular file, and %s is none",
                           recorder->path);
    if (mode == RECORDER_OVERWRITE || access(recorder->older_path, F_OK) != 0)
        return true;
    struct recording *older = recording_open(recorder->older_path, NULL, problem);
    recording_close(older);
    return older || problem_set(problem,
                                "--max-size would replace %s, which is no recording; move it, or "
                                "give --overwrite",
                                recorder->older_path);
}

static bool open_file(struct recorder *recorder, enum recorder_mode mode, struct problem *problem)
{
    const char *path = recorder->path;
    struct stat info;
    int *fd = &recorder->pack.fd;
    if (strcmp(path, "-") == 0)
        return (*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) >= 0 ||
               problem_set(problem, "standard output is closed");
    *fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    recorder->regular = recorder->created = *fd >= 0;
    if (*fd < 0 && errno == EEXIST && mode != RECORDER_CREATE && stat(path, &info) == 0) {
        recorder->regular = S_ISREG(info.st_mode);
        *fd = open(path, (recorder->regular ? O_RDWR : O_WRONLY) | O_CLOEXEC);
    }
    if (*fd < 0)
        return problem_set(problem, "cannot write %s: %s", path, strerror(errno));
    if (recorder->regular && flock(*fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        recorder->created = false;
        return problem_set(problem, "another gctop is recording to %s", path);
    }
    return true;
}

struct recorder *recorder_open(const char *path, enum recorder_mode mode, int64_t max_bytes,
                               struct problem *problem)
{
    struct recorder *recorder = must(malloc(sizeof *recorder));
    *recorder = (struct recorder){.path = must(strdup(path)),
                                  .older_path = must_format("%s.1", path),
                                  .max_bytes = max_bytes};
    pack_init(&recorder->pack, -1);
    if (open_file(recorder, mode, problem) && (!max_bytes || may_rotate(recorder, mode, problem)) &&
        (mode != RECORDER_APPEND || !recorder->regular || inherit(recorder, problem)))
        return recorder;
    recorder_close(recorder, &(struct problem){0});
    return NULL;
}

void recorder_from_start(struct recorder *recorder)
{
    recorder->from_start = true;
}

size_t recorder_inherited(const struct recorder *recorder)
{
    return recorder->inherited ? recorder->inherited->entry_count : 0;
}

static void put_object(struct recorder *recorder, json_t *object, uint32_t target, int64_t time_ms)
{
    char *line = must(json_dumps(object, JSON_COMPACT));
    pack_line(&recorder->pack, line, strlen(line), target, time_ms);
    free(line);
    json_decref(object);
}

/*
 * A torn frame cannot be closed as it is, since its checksum is lost. Its whole lines are written
 * over it, which gives the same bytes again, so a second crash at this point loses nothing more.
 */
static void mend_torn_frame(struct recorder *recorder)
{
    struct catalog *catalog = recorder->inherited;
    struct line_address address = {.chunk = (uint32_t)catalog->chunk_count - 1};
    size_t size;
    for (const char *line; torn_chunks(catalog) && (line = catalog_line(catalog, address, &size));
         address.line++)
        pack_line(&recorder->pack, line, size, 0, 0);
    pack_end_frame(&recorder->pack);
}

static void start_file(struct recorder *recorder, int64_t time_ms)
{
    struct pack *pack = &recorder->pack;
    pack->file_bytes = recorder->inherited ? recorder->inherited->whole_bytes : 0;
    if (recorder->regular)
        lseek(pack->fd, pack->file_bytes, SEEK_SET);
    if (recorder->inherited)
        mend_torn_frame(recorder);
    drop_inherited(recorder);
    if (recorder->regular && !pack->error && ftruncate(pack->fd, pack->file_bytes) != 0)
        pack->error = errno;
    if (!pack->file_bytes)
        put_object(recorder,
                   json_pack("{si ss}", FORMAT_KEY, FORMAT_VERSION, "by", "gctop " GCTOP_VERSION),
                   0, time_ms);
    recorder->started = true;
}

static bool is_written(const struct recorder *recorder, struct problem *problem)
{
    if (*recorder->failure.text)
        return problem_set(problem, "%s", recorder->failure.text);
    return !recorder->pack.error ||
           problem_set(problem, "cannot write %s: %s%s", recorder->path,
                       strerror(recorder->pack.error),
                       recorder->regular ? "; the samples written so far can be read" : "");
}

static bool is_full(const struct recorder *recorder)
{
    /* With room for a sample like the largest so far, and for the end of the frame. */
    return recorder->max_bytes && recorder->pack.file_bytes + recorder->largest_step_bytes * 5 / 4 +
                                          (int64_t)INDEX_BYTES(recorder->pack.line_count + 4) >
                                      recorder->max_bytes / 2;
}

static bool rotate(struct recorder *recorder, int64_t time_ms, struct problem *problem)
{
    pack_end_frame(&recorder->pack);
    if (!is_written(recorder, problem))
        return false;
    if (rename(recorder->path, recorder->older_path) != 0)
        return problem_set(problem, "cannot rename %s to %s: %s", recorder->path,
                           recorder->older_path, strerror(errno));
    close(recorder->pack.fd);
    forget_targets(recorder, true);
    recorder->from_start = false;
    if (!open_file(recorder, RECORDER_CREATE, problem))
        return false;
    start_file(recorder, time_ms);
    return true;
}

static struct introduced *introduce(struct recorder *recorder, const struct sample *sample,
                                    const struct selections *selections)
{
    const struct schema *schema = sample->schema;
    struct introduced *target = recorder->targets;
    while (target && target->schema != schema)
        target = target->next;
    if (target)
        return target;
    forget_targets(recorder, false);
    target = must(malloc(sizeof *target));
    *target = (struct introduced){.next = recorder->targets,
                                  .schema = schema_retain(schema),
                                  .number = ++recorder->last_number};
    selections = schema->recorded ? schema->recorded : selections;
    put_object(recorder,
               json_pack("{sI sO* so so*}", "target", (json_int_t)target->number, "from_start",
                         recorder->from_start ? json_true() : NULL, "hello",
                         wire_parse(schema->hello, strlen(schema->hello), &(struct problem){0}),
                         "select", selections ? wire_of_selections(selections) : NULL),
               0, sample->time_ms);
    return recorder->targets = target;
}

/* A row's `growth` is half of its changing digits, and is not used where it can be subtracted. */
static void drop_needless_growth(struct introduced *target, const struct sample *sample,
                                 json_t *snapshot)
{
    FOR_TABLES (table, sample->schema) {
        json_t *stored = json_object_get(snapshot, table->name);
        struct row_index fresh = {0};
        FOR_ROWS (row, sample_rows(sample, table->id)) {
            if (!table->ranked || !isnan(row->age_ns))
                continue;
            row_index_put(&fresh, row);
            if (row_index_find(&target->rows[table->id], row))
                json_object_del(json_array_get(stored, (size_t)row->position), "growth");
        }
        row_index_clear(&target->rows[table->id]);
        target->rows[table->id] = fresh;
    }
}

bool recorder_add(struct recorder *recorder, const struct sample *sample,
                  const struct selections *selections, struct problem *problem)
{
    if (!recorder->started)
        start_file(recorder, sample->time_ms);
    if (is_full(recorder) && !rotate(recorder, sample->time_ms, &recorder->failure))
        return problem_set(problem, "%s", recorder->failure.text);
    json_t *snapshot = wire_parse(sample->line, sample->line_size, problem);
    if (!snapshot)
        return false;
    int64_t before = recorder->pack.file_bytes;
    struct introduced *target = introduce(recorder, sample, selections);
    json_t *stored = must(json_pack("{sI sO*}", "target", (json_int_t)target->number, "time",
                                    json_object_get(snapshot, "time")));
    drop_needless_growth(target, sample, snapshot);
    json_object_update_missing(stored, snapshot);
    json_decref(snapshot);
    put_object(recorder, stored, target->number, sample->time_ms);
    if (recorder->pack.file_bytes - before > recorder->largest_step_bytes)
        recorder->largest_step_bytes = recorder->pack.file_bytes - before;
    return is_written(recorder, problem);
}

bool recorder_close(struct recorder *recorder, struct problem *problem)
{
    struct pack *pack = &recorder->pack;
    pack_end_frame(pack);
    if (recorder->created && !recorder->started)
        unlink(recorder->path);
    if (pack->fd >= 0 && close(pack->fd) != 0 && !pack->error)
        pack->error = errno;
    bool written = is_written(recorder, problem);
    drop_inherited(recorder);
    forget_targets(recorder, true);
    pack_free(pack);
    free(recorder->path);
    free(recorder->older_path);
    free(recorder);
    return written;
}
