/*
 * A region's sites as named stacks. A stack's own site is its first frame in the user's code that
 * is no wrapper. A wrapper is a small function that is named like one, or is called from several
 * places.
 */
#ifndef NATIVE_SERVER_SITES_H
#define NATIVE_SERVER_SITES_H

#include "runtime/native/region.h"
#include "runtime/native/server/names/frames.h"

/* What the program was doing at a site, which says what its wrappers look like. */
enum site_role { ROLE_ORIGIN, ROLE_LOCKING, ROLE_HOLDING, ROLE_ALLOCATING, ROLE_COUNT };

struct site_names {
    /* Given. */
    const struct region *region;
    struct frame_names frames;

    bool lacks_lines; /* some site has been found to have no line */
    uint32_t stacks[ROLE_COUNT][REGION_SITES];
    /* For each frame through which a lock is initialised: its caller, if it has just one. */
    uint32_t initialising_caller[MAX_STORED_FRAMES];
    size_t surveyed;
};

/* The site's stack in the store. It is named when first asked for, and then never changes. */
uint32_t sites_stack(struct site_names *names, uint64_t site, enum site_role role);
/* "function file:line", or as much of that as is known. One text has one address. */
const char *sites_text(struct site_names *names, uint64_t site, enum site_role role);

#endif
