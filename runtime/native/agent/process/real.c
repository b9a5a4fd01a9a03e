#include "runtime/native/agent/process/real.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

struct real real;

/* A program that only takes malloc's address has a stub in front of ours, as an undefined symbol.
 */
static bool has_malloc_in_front(void)
{
    Dl_info found;
    const ElfW(Sym) *symbol = NULL;
    void *first = dlsym(RTLD_DEFAULT, "malloc");
    return first != (void *)malloc && dladdr1(first, &found, (void **)&symbol, RTLD_DL_SYMENT) &&
           symbol && symbol->st_shndx != SHN_UNDEF;
}

/* dlsym allocates only when it fails, so this may run inside an allocator's first lock. */
void real_resolve(void)
{
#define RESOLVE(name) real.name = dlsym(RTLD_NEXT, #name);
    REAL_FUNCTIONS(RESOLVE)
#if defined __x86_64__ && !__GLIBC_PREREQ(2, 36)
    /* Before glibc 2.36, dlsym gives the oldest version of a symbol, not the default one. */
#define UPGRADE(name)                                                                              \
    if (real.name == dlvsym(RTLD_NEXT, #name, "GLIBC_2.2.5"))                                      \
        real.name = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2");
    UPGRADE(pthread_cond_wait)
    UPGRADE(pthread_cond_timedwait)
#endif
    real.has_malloc_in_front = has_malloc_in_front();
    real.is_resolved = true;
}
