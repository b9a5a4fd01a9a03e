/* Notes in the region which file each address came from, for the server to name it by. */
#ifndef NATIVE_MODULES_H
#define NATIVE_MODULES_H

#include <link.h>

#include "runtime/native/region.h"

/* Records the module that this address lies in. False if it lies in none. */
bool modules_record(struct region *region, uintptr_t address);
/* The contents of an ELF note of a loaded module, or NULL. */
const void *modules_note(const struct dl_phdr_info *module, const char *owner, uint32_t type,
                         size_t *size);

#endif
