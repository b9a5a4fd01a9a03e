#include "runtime/native/agent/stacks/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "runtime/native/agent/process/elf_note.h"
#include "runtime/native/agent/process/tracker.h"

/* It lets the server tell the loaded file from one that a deploy has put in its place. */
static void copy_build_id(struct region_module *module, bool is_program)
{
    struct dl_phdr_info loaded = {.dlpi_addr = module->bias};
    const ElfW(Ehdr) *header = (const void *)(uintptr_t)module->start;
    /* A program with gaps between its segments is found one segment at a time. */
    if (is_program) {
        loaded.dlpi_phdr = (const void *)getauxval(AT_PHDR);
        loaded.dlpi_phnum = getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
               header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <= 4096) {
        loaded.dlpi_phdr = (const void *)((const char *)header + header->e_phoff);
        loaded.dlpi_phnum = header->e_phnum;
    }
    size_t size;
    const void *id = elf_note(&loaded, "GNU", NT_GNU_BUILD_ID, &size);
    if (id)
        memcpy(module->build_id, id, size < BUILD_ID_BYTES ? size : BUILD_ID_BYTES);
}

static void copy_path(struct region_module *module, const char *name)
{
    char *path = module->path;
    size_t room = sizeof module->path - 2;
    /* With no AT_BASE, the dynamic linker was run as the command, and is the executable. */
    if (!*name && getauxval(AT_BASE) && readlink("/proc/thread-self/exe", path, room) > 0)
        return;
    if (!*name)
        name = program_invocation_name;
    if (*name != '/' && getcwd(path, room))
        path[strlen(path)] = '/';
    strncat(path, name, room + 1 - strlen(path));
}

/* Unlike dladdr and dl_iterate_phdr, _dl_find_object takes no lock. */
bool modules_record(struct region *region, uintptr_t address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    uintptr_t start = (uintptr_t)found.dlfo_map_start, end = (uintptr_t)found.dlfo_map_end;
    for (size_t i = 1; i < region_end(&region->modules_used, REGION_MODULES); i++)
        if (region->modules[i].end == end && region->modules[i].start == start)
            return true;

    uint32_t number = tracker_claim(&region->modules_used, REGION_MODULES);
    if (number) {
        int saved_errno = errno;
        struct region_module *module = &region->modules[number];
        module->start = start;
        module->bias = found.dlfo_link_map->l_addr;
        copy_build_id(module, !*found.dlfo_link_map->l_name);
        copy_path(module, found.dlfo_link_map->l_name);
        module->end = end;
        errno = saved_errno;
    }
    return true;
}
