#include "runtime/native/agent/process/real.h"

#include <dlfcn.h>

struct real real;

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
    real.is_resolved = true;
}
