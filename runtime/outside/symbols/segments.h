/* An ELF file as the loader sees it: its segments, and their bytes by address. */
#ifndef OUTSIDE_SEGMENTS_H
#define OUTSIDE_SEGMENTS_H

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_SEGMENTS = 32 };

struct segments {
    const unsigned char *file;
    size_t file_bytes, count;
    GElf_Phdr loaded[MAX_SEGMENTS];
    uint64_t frame_index; /* the address of .eh_frame_hdr, or 0 */
};

void segments_read(struct segments *segments, Elf *elf);
/* The segment that has this address, or NULL. */
const GElf_Phdr *segments_find(const struct segments *segments, uint64_t address);
/* The bytes from an address to the end of its segment in the file, or NULL. */
const unsigned char *segments_bytes(const struct segments *segments, uint64_t address,
                                    size_t *size);

#endif
