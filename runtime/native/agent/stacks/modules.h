/* Notes in the region which file each address came from, for the server to name it by. */
#ifndef NATIVE_MODULES_H
#define NATIVE_MODULES_H

#include "runtime/native/region.h"

/* Records the module that this address lies in. False if it lies in none. */
bool modules_record(struct region *region, uintptr_t address);

#endif
