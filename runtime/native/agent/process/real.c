#include "runtime/native/agent/process/real.h"

#include <dlfcn.h>

struct real real;

/* dlsym allocates only when it fails, so this may run inside an allocator's first lock. */
void real_resolve(void)
{
#define RESOLVE(name) real.name = dlsym(RTLD_NEXT, #name);
    REAL_FUNCTIONS(RESOLVE)
}
