#include "runtime/native/server/names/names.h"

#include <stdio.h>
#include <stdlib.h>

void names_init(struct names *names, const struct region *region, size_t lock_slots, pid_t pid,
                uid_t uid)
{
    names->region = names->modules.region = names->sites.region = region;
    names->lock_slots = lock_slots;
    names->modules.pid = pid;
    names->modules.uid = uid;
    names->sites.frames = (struct frame_names){
        .find_module = modules_find, .modules = &names->modules, .store = &names->stacks};
}

const char *names_keep(struct names *names, const char *text)
{
    return stack_store_site(&names->stacks,
                            stack_store_intern_texts(&names->stacks, &text, 1, text));
}

static const char *find_variable(struct names *names, uint64_t address)
{
    if (address - names->variable.start < names->variable.size)
        return names->variable.name;
    struct symbol symbol;
    const struct code_module *module = modules_find(&names->modules, address);
    if (!module || !symbols_find(module->symbols, address - module->bias, &symbol))
        return NULL;
    names->variable.start = symbol.start + module->bias;
    names->variable.size = symbol.size;
    return names->variable.name = names_keep(names, symbol.name);
}

const char *names_lock_class(struct names *names, size_t slot)
{
    const struct region_lock *lock = &names->region->locks[slot];
    if (lock->is_static && !names->static_locks)
        names->static_locks = calloc(names->lock_slots, sizeof *names->static_locks);
    if (!lock->is_static || !names->static_locks)
        return sites_text(&names->sites, lock->origin, ROLE_ORIGIN);
    const char **name = &names->static_locks[slot];
    if (!*name && !(*name = find_variable(names, region_lock_address(lock))))
        *name = sites_text(&names->sites, lock->origin, ROLE_ORIGIN);
    return *name;
}

const char *names_lock_id(struct names *names, size_t slot, char id[static MAX_TEXT_BYTES])
{
    const struct region_lock *lock = &names->region->locks[slot];
    uint64_t address = region_lock_address(lock);
    code_name_address(lock->is_static ? modules_find(&names->modules, address) : NULL, address, id,
                      MAX_TEXT_BYTES);
    return id;
}

const char *names_lock(struct names *names, size_t slot, char text[static 2 * MAX_TEXT_BYTES])
{
    char id[MAX_TEXT_BYTES];
    snprintf(text, 2 * MAX_TEXT_BYTES, "%s %s", names_lock_class(names, slot),
             names_lock_id(names, slot, id));
    return text;
}

void names_write_stack(const struct names *names, uint32_t stack, struct json_writer *out)
{
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(&names->stacks, stack, frames);
    json_begin_array(out, "stack");
    for (size_t i = 0; i < depth; i++)
        json_write_text(out, NULL, frames[i]);
    json_end_array(out);
}

void names_free(struct names *names)
{
    frames_free(&names->sites.frames);
    modules_free(&names->modules);
    stack_store_free(&names->stacks);
    free(names->static_locks);
}
