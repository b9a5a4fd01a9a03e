#include "runtime/native/agent/process/elf_note.h"

#include <string.h>

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

const void *elf_note(const struct dl_phdr_info *module, const char *owner, uint32_t type,
                     size_t *size)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const char *notes = (const char *)(module->dlpi_addr + segment->p_vaddr);
        size_t unit = segment->p_align == 8 ? 8 : 4;
        for (size_t at = 0;
             segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            size_t contents = round_up(at + sizeof *note + note->n_namesz, unit);
            *size = note->n_descsz;
            if (contents + *size <= segment->p_memsz && note->n_type == type &&
                note->n_namesz == strlen(owner) + 1 && memcmp(note + 1, owner, note->n_namesz) == 0)
                return notes + contents;
            at = round_up(contents + *size, unit);
        }
    }
    return NULL;
}
