#include "runtime/ruby/vm/data_segment.h"

#include <link.h>

#include "runtime/ruby/vm/api.h"

static bool holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD && address - module->dlpi_addr - part->p_vaddr < part->p_memsz)
            return true;
    return false;
}

/* The last writable segment has the variables that start as zero. */
static int take_if_ruby(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct data_segment *segment = data;
    if (!holds(module, (uintptr_t)rb_gc_count))
        return 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            *segment = (struct data_segment){.start = (start + 7) & ~(uintptr_t)7,
                                             .end = start + part->p_memsz};
    }
    return 1;
}

struct data_segment data_segment_of_ruby(void)
{
    struct data_segment segment = {0};
    dl_iterate_phdr(take_if_ruby, &segment);
    return segment;
}
