/* What the sites and locks of one region are called. Each is looked up once, when first shown. */
#ifndef NATIVE_NAMES_H
#define NATIVE_NAMES_H

#include "runtime/native/server/names/modules.h"
#include "runtime/native/server/names/sites.h"

struct names {
    const struct region *region;
    size_t lock_slots;
    struct stack_store stacks;
    struct modules modules;
    struct site_names sites;
    const char **static_locks; /* by slot */
    /* The variable found last, which spares a search for each lock of an array. */
    struct {
        uint64_t start, size;
        const char *name;
    } variable;
};

/* It starts zeroed, and must not move afterwards. */
void names_init(struct names *names, const struct region *region, size_t lock_slots, pid_t pid,
                uid_t uid);
/* A copy that lasts until names_free, or NULL if there is no room. */
const char *names_keep(struct names *names, const char *text);
/* A static lock's symbol; otherwise the name of its origin. */
const char *names_lock_class(struct names *names, size_t slot);
/* "module+offset" for a static lock, which is the same in every run; otherwise its address. */
const char *names_lock_id(struct names *names, size_t slot, char id[static MAX_TEXT_BYTES]);
/* "class id". */
const char *names_lock(struct names *names, size_t slot, char text[static 2 * MAX_TEXT_BYTES]);
/* Writes a stack of the store as `stack`. */
void names_write_stack(const struct names *names, uint32_t stack, struct json_writer *out);
void names_free(struct names *names);

#endif
