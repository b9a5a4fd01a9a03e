#include "runtime/jvm/vm/hotspot.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static JavaVM *the_vm;
static void *library;
static const char *library_path, *version;
static int release;

void *hotspot_symbol(const char *name)
{
    return dlsym(library, name);
}

/* The JVM exports the layout of its two tables as well, in variables named after their members. */
static uint64_t layout(const char *table, const char *member)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%sEntry%s", table, member);
    const uint64_t *value = hotspot_symbol(name);
    return value ? *value : 0;
}

static const char *text_at(const char *entry, uint64_t offset)
{
    return *(const char *const *)(const void *)(entry + offset);
}

/* Copies a member of a type's entry, or of its field's. Leaves `value` alone if there is none. */
static void look_up(const char *type, const char *field, const char *member, void *value)
{
    const char *table = field ? "Struct" : "Type";
    const char *const *entries = hotspot_symbol(field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    uint64_t stride = layout(table, "ArrayStride"), type_at = layout(table, "TypeNameOffset");
    uint64_t field_at = field ? layout(table, "FieldNameOffset") : 0;
    if (!entries || !*entries || !stride)
        return;
    for (const char *entry = *entries; text_at(entry, type_at); entry += stride) {
        if (strcmp(text_at(entry, type_at), type) == 0 &&
            (!field || strcmp(text_at(entry, field_at), field) == 0)) {
            memcpy(value, entry + layout(table, member), sizeof(uint64_t));
            return;
        }
    }
}

const void *hotspot_static(const char *type, const char *field)
{
    const void *address = NULL;
    look_up(type, field, "AddressOffset", &address);
    return address;
}

const void *hotspot_member(const void *object, const char *type, const char *field)
{
    uint64_t offset = UINT64_MAX;
    look_up(type, field, "OffsetOffset", &offset);
    return object && offset != UINT64_MAX ? (const char *)object + offset : NULL;
}

const char *hotspot_pointer(const void *place)
{
    return place ? *(const char *const *)place : NULL;
}

size_t hotspot_type_size(const char *type)
{
    uint64_t size = 0;
    look_up(type, NULL, "SizeOffset", &size);
    return size;
}

bool hotspot_open(JavaVM *vm)
{
    Dl_info info;
    if (!dladdr((void *)(*vm)->GetEnv, &info) ||
        !(library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        return false;
    const char *const *vm_release = hotspot_static("Abstract_VM_Version", "_s_vm_release");
    if (!vm_release || !*vm_release)
        return false;
    the_vm = vm;
    library_path = info.dli_fname;
    version = *vm_release;
    /* JDK 8's HotSpot has a numbering of its own, and calls itself 25. */
    release = hotspot_symbol("JVM_DefineModule") ? (int)strtol(version, NULL, 10) : 8;
    return true;
}

JavaVM *hotspot_vm(void)
{
    return the_vm;
}

int hotspot_release(void)
{
    return release;
}

const char *hotspot_version(void)
{
    return release == 8 ? "1.8" : version;
}

bool hotspot_has_virtual_threads(void)
{
    return release >= 21;
}

void *hotspot_library(const char *name)
{
    char path[PATH_MAX];
    const char *end = memrchr(library_path, '/', strlen(library_path));
    end = end ? memrchr(library_path, '/', end - library_path) : NULL;
    if (!end)
        return NULL;
    snprintf(path, sizeof path, "%.*s/%s", (int)(end - library_path), library_path, name);
    return dlopen(path, RTLD_LAZY);
}

void hotspot_counters(struct counters *counters)
{
    const char *const *start = hotspot_static("PerfMemory", "_start");
    const size_t *capacity = hotspot_static("PerfMemory", "_capacity");
    counters_find(counters, start ? *start : NULL, capacity ? *capacity : 0);
}

const void *hotspot_flag(const char *name)
{
    static const char *const *flags;
    static const size_t *count;
    static uint64_t size, name_at, address_at;
    if (!size) {
        const char *type = hotspot_static("JVMFlag", "flags") ? "JVMFlag" : "Flag";
        flags = hotspot_static(type, "flags");
        count = hotspot_static(type, "numFlags");
        size = hotspot_type_size(type);
        look_up(type, "_name", "OffsetOffset", &name_at);
        look_up(type, "_addr", "OffsetOffset", &address_at);
    }
    for (size_t i = 0; flags && count && size && name_at != address_at && i < *count; i++) {
        const char *flag = *flags + i * size;
        if (text_at(flag, name_at) && strcmp(text_at(flag, name_at), name) == 0)
            return text_at(flag, address_at);
    }
    return NULL;
}
