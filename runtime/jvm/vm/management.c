#include "runtime/jvm/vm/management.h"

#include <dlfcn.h>

#include "runtime/jvm/vm/hotspot.h"

#define BASE_LIBRARY "libmanagement.so"
#define EXTENSION_LIBRARY "libmanagement_ext.so"
#define THREADS "Java_sun_management_ThreadImpl_"
#define POOL "Java_sun_management_MemoryPoolImpl_"

/* JNI_OnLoad only notes where the JVM's side is, so it does no harm to run it again later. */
static void *load(const char *name)
{
    void *library = hotspot_library(name);
    jint (*on_load)(JavaVM *, void *) = library ? dlsym(library, "JNI_OnLoad") : NULL;
    return on_load && on_load(hotspot_vm(), NULL) > 0 ? library : NULL;
}

static void *find(void *library, const char *name)
{
    return library ? dlsym(library, name) : NULL;
}

void management_init(void)
{
    hotspot_library(BASE_LIBRARY);
    hotspot_library(EXTENSION_LIBRARY);
}

const struct management *management(void)
{
    static struct management natives;
    if (natives.all_threads)
        return &natives;
    void *base = load(BASE_LIBRARY), *extension = load(EXTENSION_LIBRARY);
    natives = (struct management){
        .run_command = find(extension, "Java_com_sun_management_internal_DiagnosticCommandImpl_"
                                       "executeDiagnosticCommand"),
        .all_threads = hotspot_symbol("JVM_GetAllThreads"),
        .thread_info = find(base, THREADS "getThreadInfo1"),
        .thread_cpu = find(base, THREADS "getThreadTotalCpuTime1"),
        .thread_allocated = find(base, THREADS "getThreadAllocatedMemory1"),
        .total_allocated = find(base, THREADS "getTotalThreadAllocatedMemory"),
        .pools = find(base, "Java_sun_management_MemoryImpl_getMemoryPools0"),
        .pool_usage = find(base, POOL "getUsage0"),
        .pool_collection_usage = find(base, POOL "getCollectionUsage0"),
    };
    return &natives;
}
