#include "runtime/native/agent/memory/imports.h"

#include <link.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#elif defined __aarch64__
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#else
enum { CALL_SLOT = -1, ADDRESS_SLOT = -2 };
#endif

struct module {
    uintptr_t bias, read_only_start, read_only_end;
    uintptr_t dynamic[DT_JMPREL + 1]; /* by tag */
};

/* glibc adds the bias to the addresses in the dynamic section, unless that is read-only. */
static const void *dynamic_address(const struct module *module, int tag)
{
    uintptr_t address = module->dynamic[tag];
    return (const void *)(address < module->bias ? address + module->bias : address);
}

static void write_slot(const struct module *module, uintptr_t slot, void *function)
{
    void *page = (void *)(slot & -(uintptr_t)getpagesize());
    bool is_read_only = slot >= module->read_only_start && slot < module->read_only_end;
    if (is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n((void **)slot, function, __ATOMIC_RELEASE);
    if (is_read_only)
        mprotect(page, 1, PROT_READ);
}

static void redirect_table(import_replacement *replacement, const struct module *module,
                           int table_tag, int size_tag)
{
    const Elf64_Rela *entries = dynamic_address(module, table_tag);
    const Elf64_Sym *symbols = dynamic_address(module, DT_SYMTAB);
    const char *names = dynamic_address(module, DT_STRTAB);
    for (size_t i = 0; i < module->dynamic[size_tag] / sizeof *entries; i++) {
        int type = ELF64_R_TYPE(entries[i].r_info);
        if (type != CALL_SLOT && type != ADDRESS_SLOT)
            continue;
        void *function =
            replacement(names + symbols[ELF64_R_SYM(entries[i].r_info)].st_name, module->bias);
        if (function)
            write_slot(module, module->bias + entries[i].r_offset, function);
    }
}

static void read_segment(struct module *module, const ElfW(Phdr) * segment)
{
    uintptr_t start = module->bias + segment->p_vaddr, page_mask = -(uintptr_t)getpagesize();
    if (segment->p_type == PT_GNU_RELRO) {
        module->read_only_start = start & page_mask;
        module->read_only_end = (start + segment->p_memsz) & page_mask;
    }
    if (segment->p_type != PT_DYNAMIC)
        return;
    for (const ElfW(Dyn) *entry = (const void *)start; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL)
            module->dynamic[entry->d_tag] = entry->d_un.d_val;
}

static int redirect_module(struct dl_phdr_info *loaded, size_t size, void *replacement)
{
    struct module module = {.bias = loaded->dlpi_addr};
    (void)size;
    if (CALL_SLOT < 0)
        return 0;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++)
        read_segment(&module, &loaded->dlpi_phdr[i]);
    redirect_table(replacement, &module, DT_JMPREL, DT_PLTRELSZ);
    redirect_table(replacement, &module, DT_RELA, DT_RELASZ);
    return 0;
}

void imports_redirect(import_replacement *replacement)
{
    dl_iterate_phdr(redirect_module, replacement);
}
