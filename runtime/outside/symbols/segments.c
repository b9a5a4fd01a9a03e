#include "runtime/outside/symbols/segments.h"

void segments_read(struct segments *segments, Elf *elf)
{
    GElf_Phdr header;
    *segments = (struct segments){0};
    segments->file = (const unsigned char *)elf_rawfile(elf, &segments->file_bytes);
    for (int i = 0; segments->count < MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_GNU_EH_FRAME)
            segments->frame_index = header.p_vaddr;
        if (header.p_type == PT_LOAD && header.p_offset <= segments->file_bytes &&
            header.p_filesz <= segments->file_bytes - header.p_offset)
            segments->loaded[segments->count++] = header;
    }
}

const GElf_Phdr *segments_find(const struct segments *segments, uint64_t address)
{
    for (size_t i = 0; i < segments->count; i++)
        if (address - segments->loaded[i].p_vaddr < segments->loaded[i].p_memsz)
            return &segments->loaded[i];
    return NULL;
}

const unsigned char *segments_bytes(const struct segments *segments, uint64_t address, size_t *size)
{
    const GElf_Phdr *segment = segments_find(segments, address);
    uint64_t offset = segment ? address - segment->p_vaddr : 0;
    *size = segment && offset < segment->p_filesz ? segment->p_filesz - offset : 0;
    return *size ? segments->file + segment->p_offset + offset : NULL;
}
