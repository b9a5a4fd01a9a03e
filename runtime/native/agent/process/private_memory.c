#include "runtime/native/agent/process/private_memory.h"

#include <stdatomic.h>
#include <sys/mman.h>

void *private_memory_once(void *_Atomic *place, size_t size)
{
    void *winner = *place;
    if (winner)
        return winner;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    madvise(memory, size, MADV_DONTDUMP);
    if (madvise(memory, size, MADV_WIPEONFORK) == 0 &&
        atomic_compare_exchange_strong(place, &winner, memory))
        return memory;
    munmap(memory, size);
    return winner;
}
