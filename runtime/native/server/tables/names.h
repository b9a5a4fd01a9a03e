/* What the sites and locks of one region are called. Each is looked up once, when first shown. */
#ifndef NATIVE_NAMES_H
#define NATIVE_NAMES_H

#include "runtime/native/region.h"
#include "runtime/outside/symbols/symbols.h"

struct names {
    /* Given. */
    const struct region *region;
    size_t lock_slots;
    pid_t pid;
    uid_t uid;

    struct known_module *modules[REGION_MODULES];
    const struct known_text *sites[REGION_SITES];
    const char **static_locks; /* by slot */
    void *texts;               /* a tsearch tree that owns every name */
    size_t text_count;
    /* Whether some site has been found to have no line. */
    bool lacks_lines;
};

/* "function file:line", or as much of that as is known. It lasts until names_free. */
const char *names_site(struct names *names, uint64_t site);
/* One number for all the sites that have this one's name. */
uint64_t names_same_site(struct names *names, uint64_t site);
/* Writes all of a site's frames as `stack`. */
void names_write_stack(struct names *names, uint64_t site, struct json_writer *out);
/* A static lock's symbol; otherwise the name of its origin. */
const char *names_lock_class(struct names *names, size_t slot);
/* "module+offset" for a static lock, which is the same in every run; otherwise its address. */
const char *names_lock_id(struct names *names, size_t slot, char id[static MAX_TEXT_BYTES]);
void names_free(struct names *names);

#endif
