/* What the writer and the reader of recordings agree on. docs/recording.md specifies it. */
#ifndef SRC_RECORDING_FORMAT_H
#define SRC_RECORDING_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#include "src/base/problem.h"
#include "src/model/limits.h"

#define FORMAT_KEY "gctop_recording"
#define INDEX_TAG "gcix"

enum {
    FORMAT_VERSION = 1,
    /* A frame ends with the line that reaches either. */
    FRAME_LINES = 256,
    FRAME_TEXT_BYTES = 2 << 20,
    /* An agent's longest line, and room for what the monitor adds to it. */
    MAX_STORED_LINE_BYTES = MAX_LINE_BYTES + (1 << 20),
    INDEX_MAGIC = 0x184D2A57
};

/* A skippable zstd frame that describes the frame before it. All numbers are little-endian. */
struct index {
    uint32_t magic, size; /* of all that follows these two */
    char tag[4];
    uint32_t frame_bytes, text_bytes, line_count;
    uint64_t base_ms;
    struct index_line {
        uint32_t target; /* 0 for a line that is no sample */
        uint32_t after_base_ms;
    } lines[FRAME_LINES];
};

#define INDEX_BYTES(count) (offsetof(struct index, lines) + (count) * sizeof(struct index_line))

#endif
