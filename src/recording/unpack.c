#include "src/recording/unpack.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t read_at(const struct unpack *unpack, void *bytes, size_t size, off_t offset)
{
    /* A recorder may still be adding to the file; what it had when it was opened is what counts. */
    size_t left = offset < unpack->size ? (size_t)(unpack->size - offset) : 0;
    ssize_t got = pread(unpack->fd, bytes, size < left ? size : left, offset);
    return got < 0 ? 0 : (size_t)got;
}

void unpack_open(struct unpack *unpack, int fd, off_t size)
{
    /* So that a file which is cut within these bytes still counts as compressed. */
    uint32_t magic = size ? htole32(ZSTD_MAGICNUMBER) : 0;
    *unpack = (struct unpack){fd, size, .between_frames = true, .input.src = unpack->buffer};
    read_at(unpack, &magic, sizeof magic, 0);
    if (le32toh(magic) == ZSTD_MAGICNUMBER ||
        (le32toh(magic) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        unpack->zstd = must(ZSTD_createDCtx());
}

void unpack_close(struct unpack *unpack)
{
    ZSTD_freeDCtx(unpack->zstd);
    close(unpack->fd);
}

off_t unpack_offset(const struct unpack *unpack)
{
    return unpack->zstd ? unpack->input_offset + (off_t)unpack->input.pos
                        : unpack->place.frame + unpack->place.skip;
}

static size_t decompress(struct unpack *unpack, ZSTD_outBuffer output)
{
    for (bool starved = false; !output.pos && !starved;) {
        if (unpack->input.pos == unpack->input.size) {
            unpack->input_offset = unpack_offset(unpack);
            unpack->input.pos = 0;
            unpack->input.size =
                read_at(unpack, unpack->buffer, sizeof unpack->buffer, unpack->input_offset);
            starved = !unpack->input.size;
        }
        if (starved && unpack->between_frames)
            break;
        size_t hint = ZSTD_decompressStream(unpack->zstd, &output, &unpack->input);
        if (ZSTD_isError(hint)) {
            unpack->error = ZSTD_getErrorCode(hint);
            return 0;
        }
        if ((unpack->between_frames = !hint))
            break;
    }
    return output.pos;
}

size_t unpack_read(struct unpack *unpack, char *text, size_t size)
{
    if (unpack->error)
        return 0;
    size_t got = unpack->zstd ? decompress(unpack, (ZSTD_outBuffer){text, size})
                              : read_at(unpack, text, size, unpack_offset(unpack));
    unpack->place.skip += (off_t)got;
    return got;
}

void unpack_seek(struct unpack *unpack, struct place place)
{
    if (!unpack->zstd) {
        unpack->place = place;
        return;
    }
    if (unpack->error || place.frame != unpack->place.frame || place.skip < unpack->place.skip) {
        ZSTD_DCtx_reset(unpack->zstd, ZSTD_reset_session_only);
        unpack->place = (struct place){place.frame};
        unpack->input = (ZSTD_inBuffer){unpack->buffer};
        unpack->input_offset = place.frame;
        unpack->between_frames = true;
        unpack->error = ZSTD_error_no_error;
    }
    char passed[1 << 14];
    for (off_t left; (left = place.skip - unpack->place.skip) > 0;) {
        off_t before = unpack_offset(unpack);
        if (!unpack_read(unpack, passed,
                         left < (off_t)sizeof passed ? (size_t)left : sizeof passed) &&
            unpack_offset(unpack) == before)
            break;
    }
}

/* Returns the offset after it, or 0 if there is no whole index here. */
static off_t read_index(const struct unpack *unpack, off_t offset, struct index *index)
{
    size_t got = read_at(unpack, index, sizeof *index, offset);
    if (got < INDEX_BYTES(0) || le32toh(index->magic) != INDEX_MAGIC ||
        memcmp(index->tag, INDEX_TAG, sizeof index->tag) != 0)
        return 0;
    size_t count = le32toh(index->line_count), size = INDEX_BYTES(count);
    bool whole = count <= FRAME_LINES && size <= got &&
                 le32toh(index->size) == size - offsetof(struct index, tag);
    return whole ? offset + (off_t)size : 0;
}

off_t unpack_index(const struct unpack *unpack, off_t frame, struct index *index)
{
    size_t frame_bytes = 0;
    for (size_t size = 1 << 17; unpack->zstd && !frame_bytes && size <= FRAME_TEXT_BYTES;
         size *= 4) {
        char *bytes = must(malloc(size));
        frame_bytes = ZSTD_findFrameCompressedSize(bytes, read_at(unpack, bytes, size, frame));
        frame_bytes = ZSTD_isError(frame_bytes) ? 0 : frame_bytes;
        free(bytes);
    }
    off_t end = frame_bytes ? read_index(unpack, frame + (off_t)frame_bytes, index) : 0;
    return end && le32toh(index->frame_bytes) == frame_bytes ? end : 0;
}

off_t unpack_recover(const struct unpack *unpack, off_t offset)
{
    const uint32_t magic = htole32(INDEX_MAGIC);
    struct index index;
    char bytes[1 << 12];
    for (size_t got; (got = read_at(unpack, bytes, sizeof bytes, offset)) >= sizeof magic;) {
        const char *found = memmem(bytes, got, &magic, sizeof magic);
        offset += found ? found - bytes : (off_t)(got - sizeof magic);
        off_t end = found ? read_index(unpack, offset, &index) : 0;
        if (end)
            return end;
        offset++;
    }
    return 0;
}
