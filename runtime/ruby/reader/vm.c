#include "runtime/ruby/reader/vm.h"

#include <ctype.h>

#include "runtime/ruby/reader/objects.h"
#include "runtime/ruby/reader/objspace.h"
#include "runtime/ruby/reader/threads.h"

enum { WORDS_A_READ = 512, MAX_SEARCHED_BYTES = 4 << 20, THREAD_OBJECT = 16 };

int ruby_parse_version(const char *text)
{
    bool valid = isdigit((unsigned char)text[0]) && text[1] == '.' &&
                 isdigit((unsigned char)text[2]) && text[3] == '.';
    return valid ? (text[0] - '0') * 100 + text[2] - '0' : 0;
}

const struct ruby_layout *ruby_layout_of(int version)
{
    for (const struct ruby_layout *layout = ruby_layouts; layout->version; layout++)
        if (layout->version == version)
            return layout;
    return NULL;
}

/* `first_word` is an object's flags, or the VM's own object. */
static void try_variable(struct ruby_vm *vm, uint64_t variable, uint64_t value)
{
    char name[MAX_NAME_BYTES];
    uint64_t first_word = ruby_word(vm, value);
    if (!vm->address && ruby_data(vm, first_word, "VM") == value)
        vm->address = value;
    if (!vm->symbols && type_of_flags(first_word) == TYPE_ARRAY &&
        ruby_id_name(vm, value, '+', name) && strcmp(name, "+") == 0)
        vm->symbols = variable;
}

void ruby_vm_search(struct ruby_vm *vm, uint64_t start, uint64_t end)
{
    uint64_t words[WORDS_A_READ];
    if (end - start > MAX_SEARCHED_BYTES)
        end = start + MAX_SEARCHED_BYTES;
    for (uint64_t at = start; at < end && !(vm->address && vm->symbols); at += sizeof words) {
        size_t size = end - at < sizeof words ? end - at : sizeof words;
        if (!ruby_read(vm, at, words, size))
            continue;
        for (size_t i = 0; i < size / sizeof *words; i++)
            if (is_address(words[i]) && (words[i] < start || words[i] >= end))
                try_variable(vm, at + i * sizeof *words, words[i]);
    }
}

/* Its place in the VM differs even between patch releases. */
static bool find_objspace(struct ruby_vm *vm)
{
    uint64_t words[WORDS_A_READ / 2];
    struct gc_stat stat;
    struct pool_stats pools;
    if (!ruby_read(vm, vm->address, words, sizeof words))
        return false;
    for (size_t i = sizeof words / sizeof *words; i--;) {
        vm->objspace = words[i];
        if (is_address(words[i]) && objspace_read(vm, &stat, &pools))
            return true;
    }
    vm->objspace = 0;
    return false;
}

static bool is_thread(const struct ruby_vm *vm, uint64_t address)
{
    return address && ruby_data(vm, ruby_word(vm, address + THREAD_OBJECT), "VM/thread") == address;
}

static bool threads_fit(const struct ruby_vm *vm)
{
    struct ruby_ractor ractor;
    struct ruby_thread thread;
    uint64_t context[3]; /* the stack, its length in words, and the innermost frame */
    if (!ruby_ractor_read(vm, &ractor) || !is_thread(vm, ractor.main_thread) ||
        !ruby_thread_read(vm, ractor.main_thread, &thread) ||
        !ruby_read(vm, thread.context, context, sizeof context))
        return false;
    uint64_t used = context[0] + 8 * context[1] - context[2];
    return used <= 8 * context[1] && used % vm->layout->code.frame_size == 0 &&
           is_thread(vm, ractor.first_thread) &&
           (!ractor.gvl_holder || is_thread(vm, ractor.gvl_holder)) &&
           (!ractor.first_in_queue || is_thread(vm, ractor.first_in_queue));
}

const char *ruby_vm_check(struct ruby_vm *vm)
{
    return !vm->address         ? "VM"
           : !threads_fit(vm)   ? "threads"
           : !find_objspace(vm) ? "collector"
                                : NULL;
}
