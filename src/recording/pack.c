#include "src/recording/pack.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

void pack_init(struct pack *pack, int fd)
{
    /*
     * A sample is the one before it with other digits, which suits the optimal parser. Its tables
     * are kept small; the window reaches back past the other targets of a large tree.
     */
    static const struct {
        ZSTD_cParameter name;
        int value;
    } parameters[] = {{ZSTD_c_compressionLevel, 16},
                      {ZSTD_c_windowLog, 19},
                      {ZSTD_c_chainLog, 16},
                      {ZSTD_c_hashLog, 14},
                      {ZSTD_c_checksumFlag, 1}};
    *pack = (struct pack){fd, .zstd = must(ZSTD_createCCtx())};
    for (size_t i = 0; i < LENGTH(parameters); i++)
        ZSTD_CCtx_setParameter(pack->zstd, parameters[i].name, parameters[i].value);
}

void pack_free(struct pack *pack)
{
    ZSTD_freeCCtx(pack->zstd);
}

static void put(struct pack *pack, const char *bytes, size_t size)
{
    while (size && !pack->error) {
        ssize_t written = write(pack->fd, bytes, size);
        if (written < 0) {
            pack->error = errno == EINTR ? 0 : errno;
            continue;
        }
        bytes += written;
        size -= written;
        pack->file_bytes += written;
    }
}

static void compress(struct pack *pack, const char *text, size_t size, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer input = {text, size};
    char bytes[1 << 14];
    for (bool more = true; more && !pack->error;) {
        ZSTD_outBuffer output = {bytes, sizeof bytes};
        size_t left = ZSTD_compressStream2(pack->zstd, &output, &input, directive);
        if (ZSTD_isError(left))
            pack->error = ENOMEM;
        put(pack, bytes, output.pos);
        pack->frame_bytes += output.pos;
        more = input.pos < size || (left && directive != ZSTD_e_continue);
    }
    pack->text_bytes += size;
}

void pack_end_frame(struct pack *pack)
{
    struct index *index = &pack->index;
    size_t size = INDEX_BYTES(pack->line_count);
    if (!pack->line_count)
        return;
    compress(pack, "", 0, ZSTD_e_end);
    index->magic = htole32(INDEX_MAGIC);
    index->size = htole32(size - offsetof(struct index, tag));
    memcpy(index->tag, INDEX_TAG, sizeof index->tag);
    index->frame_bytes = htole32(pack->frame_bytes);
    index->text_bytes = htole32(pack->text_bytes);
    index->line_count = htole32(pack->line_count);
    index->base_ms = htole64(pack->base_ms);
    put(pack, (const char *)index, size);
    pack->frame_bytes = pack->text_bytes = pack->line_count = 0;
}

void pack_line(struct pack *pack, const char *line, size_t size, uint32_t target, int64_t time_ms)
{
    if (!pack->line_count)
        pack->base_ms = time_ms;
    /* A time that the index cannot hold, as when the clock is set back, makes a reader look. */
    bool listed = time_ms >= pack->base_ms && time_ms - pack->base_ms <= UINT32_MAX;
    pack->index.lines[pack->line_count++] = (struct index_line){
        htole32(listed ? target : 0), htole32(listed ? (uint32_t)(time_ms - pack->base_ms) : 0)};
    compress(pack, line, size, ZSTD_e_continue);
    compress(pack, "\n", 1, ZSTD_e_flush);
    if (pack->line_count == FRAME_LINES || pack->text_bytes >= FRAME_TEXT_BYTES)
        pack_end_frame(pack);
}
