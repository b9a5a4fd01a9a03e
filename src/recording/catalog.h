/* Where everything is in a recording: found from its indexes, and by reading what has none. */
#ifndef SRC_RECORDING_CATALOG_H
#define SRC_RECORDING_CATALOG_H

#include "src/base/problem.h"
#include "src/recording/progress.h"
#include "src/recording/recorded_target.h"
#include "src/recording/unpack.h"

/* Whole lines that are read into memory together: one frame, or a stretch of a foreign one. */
struct chunk {
    struct place place;
    size_t size;
    bool indexed;
};

struct line_address {
    uint32_t chunk, line;
};

struct entry {
    struct line_address address;
    int64_t time_ms;
    uint32_t target;
    uint32_t
        hello; /* in `hellos`: after an append, a target has a new one, with other selections */
};

struct catalog_target {
    struct recorded_target facts;
    uint32_t *positions; /* in `entries` */
};

struct catalog {
    struct unpack file;
    struct chunk *chunks;
    struct entry *entries;
    struct catalog_target *targets;
    struct hello_line {
        struct line_address address;
        uint32_t target; /* while the file is scanned */
    } * hellos;
    size_t chunk_count, entry_count, target_count, hello_count;

    /* The file ends in the middle of a frame or a line. That frame starts at `whole_bytes`. */
    bool torn;
    off_t whole_bytes;
    size_t damaged_places;

    /* The chunk that was read last. */
    size_t loaded;
    char *text;
    uint32_t next_line;
    size_t next_offset;
};

/* Takes over the descriptor. Problems read on from the file's name. Close it even if this fails. */
bool catalog_open(struct catalog *catalog, int fd, const struct progress *progress,
                  struct problem *problem);
void catalog_close(struct catalog *catalog);
/* A line without its newline, good until the next call; NULL if it cannot be read. */
const char *catalog_line(struct catalog *catalog, struct line_address address, size_t *size);

#endif
