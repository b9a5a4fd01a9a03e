/* The notes of a loaded ELF module. */
#ifndef NATIVE_ELF_NOTE_H
#define NATIVE_ELF_NOTE_H

#include <link.h>
#include <stdint.h>

/* The contents of a note, or NULL. */
const void *elf_note(const struct dl_phdr_info *module, const char *owner, uint32_t type,
                     size_t *size);

#endif
