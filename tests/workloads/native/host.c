/* Takes a lock, and on a line of input loads the plug-in that it was given and runs it. */
#include <dlfcn.h>

#include "tests/workloads/native/common.h"

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;

int main(int argc, char **argv)
{
    cycle(&host_lock, 1);
    await_line();
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    void (*run)(void) = plugin ? dlsym(plugin, "run") : NULL;
    if (!run)
        return 2;
    run();
    SAY("ready");
    while (await_line()) {
    }
    return 0;
}
