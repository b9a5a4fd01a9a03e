/* Lines into zstd frames, flushed line by line, with an index after each frame. */
#ifndef SRC_RECORDING_PACK_H
#define SRC_RECORDING_PACK_H

#include <zstd.h>

#include "src/recording/format.h"

struct pack {
    int fd;
    int64_t file_bytes;
    int error; /* the errno of the first write that failed; nothing is written after it */

    ZSTD_CCtx *zstd;
    size_t frame_bytes, text_bytes, line_count;
    int64_t base_ms;
    struct index index;
};

void pack_init(struct pack *pack, int fd);
/* `line` has no newline. `target` is 0 for a line that is no sample. */
void pack_line(struct pack *pack, const char *line, size_t size, uint32_t target, int64_t time_ms);
void pack_end_frame(struct pack *pack);
void pack_free(struct pack *pack);

#endif
