/* A file's text, whether it is plain or a run of zstd frames, from any frame on. */
#ifndef SRC_RECORDING_UNPACK_H
#define SRC_RECORDING_UNPACK_H

#include <sys/types.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "src/recording/format.h"

/* A place in the text: so many bytes on from the frame that starts at `frame`. */
struct place {
    off_t frame, skip;
};

struct unpack {
    int fd;
    off_t size;
    ZSTD_DCtx *zstd; /* NULL for a plain file */
    struct place place;
    bool between_frames;
    ZSTD_ErrorCode error; /* why reading stopped before the end of the file, or 0 */

    ZSTD_inBuffer input;
    off_t input_offset;
    char buffer[1 << 16];
};

/* Takes over the descriptor. */
void unpack_open(struct unpack *unpack, int fd, off_t size);
void unpack_close(struct unpack *unpack);
void unpack_seek(struct unpack *unpack, struct place place);
/* How far into the file it has read. */
off_t unpack_offset(const struct unpack *unpack);
/* Up to `size` bytes. 0 at the end of the file, after an error, and perhaps as a frame ends. */
size_t unpack_read(struct unpack *unpack, char *text, size_t size);
/* Reads the index of the frame at `frame`, if it has one. Returns the offset after both, or 0. */
off_t unpack_index(const struct unpack *unpack, off_t frame, struct index *index);
/* Where to go on after damage: the end of the first index from `offset` on, or 0. */
off_t unpack_recover(const struct unpack *unpack, off_t offset);

#endif
