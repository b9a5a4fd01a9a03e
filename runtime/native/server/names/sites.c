#include "runtime/native/server/names/sites.h"

#include <string.h>

#include "runtime/native/server/names/wrappers.h"

/* The largest function that passes for a wrapper: by its name, and by its callers alone. */
enum { NAMED_WRAPPER_BYTES = 512, INITIALISER_BYTES = 256, LOCKER_BYTES = 48 };
#define SEVERAL_CALLERS UINT32_MAX

struct site_stack {
    uint64_t returns[SITE_FRAMES + 1]; /* a copy, ended by 0 */
    bool initialises;
    struct named_stack named;
};

static void read_site(struct site_names *names, uint64_t site, struct site_stack *stack)
{
    size_t count = 0;
    memcpy(stack->returns, names->region->sites[site].returns, SITE_FRAMES * sizeof(uint64_t));
    stack->returns[SITE_FRAMES] = 0;
    stack->initialises = names->region->sites[site].initialises;
    while (stack->returns[count])
        count++;
    frames_name(&names->frames, stack->returns, count, &stack->named);
}

/* The next of the user's frames above this one, or the depth. */
static size_t user_caller(const struct named_stack *stack, size_t frame)
{
    while (++frame < stack->depth && stack->frames[frame].author != CODE_USER) {
    }
    return frame < stack->depth && !stack_frame_matches(stack->frames[frame].text, "_start ")
               ? frame
               : stack->depth;
}

static uint32_t frame_number(struct site_names *names, const struct named_stack *stack,
                             size_t frame)
{
    return stack_store_frame(names->frames.store, stack->frames[frame].text, false) %
           MAX_STORED_FRAMES;
}

/* This goes by names, not addresses, since a wrapper may be inlined into each of its callers. */
static void survey_initialisers(struct site_names *names)
{
    struct site_stack stack;
    const struct named_stack *named = &stack.named;
    for (; names->surveyed < region_end(&names->region->sites_used, REGION_SITES);
         names->surveyed++) {
        if (!names->region->sites[names->surveyed].initialises)
            continue;
        read_site(names, names->surveyed, &stack);
        size_t frame = named->depth ? code_site(named->frames, named->depth) : 0, above;
        for (; (above = user_caller(named, frame)) < named->depth; frame = above) {
            uint32_t *known = &names->initialising_caller[frame_number(names, named, frame)];
            uint32_t caller = frame_number(names, named, above);
            *known = !*known || *known == caller ? caller : SEVERAL_CALLERS;
        }
    }
}

static bool has_other_caller(const struct region *region, const uint64_t *returns, size_t call)
{
    for (size_t i = 0; call + 1 < SITE_FRAMES && i < region_end(&region->sites_used, REGION_SITES);
         i++) {
        const uint64_t *other = region->sites[i].returns;
        if (other[call] == returns[call] && other[call + 1] && other[call + 1] != returns[call + 1])
            return true;
    }
    return false;
}

static bool is_wrapper(struct site_names *names, const struct site_stack *stack, size_t frame,
                       enum site_role role)
{
    const struct named_frame *named = &stack->named.frames[frame];
    uint32_t bytes = stack->named.function_bytes[frame];
    if (role == ROLE_ALLOCATING)
        return wrappers_name_an_allocator(named->text);
    if (role == ROLE_HOLDING)
        return false;
    if (bytes <= NAMED_WRAPPER_BYTES && wrappers_name_a_lock(named->text))
        return true;
    if (role == ROLE_LOCKING)
        return bytes && bytes <= LOCKER_BYTES &&
               has_other_caller(names->region, stack->returns, named->call);
    return stack->initialises && bytes <= INITIALISER_BYTES &&
           names->initialising_caller[frame_number(names, &stack->named, frame)] == SEVERAL_CALLERS;
}

static uint32_t name_site(struct site_names *names, uint64_t site, enum site_role role)
{
    struct site_stack stack;
    if (role == ROLE_ORIGIN)
        survey_initialisers(names);
    read_site(names, site, &stack);
    if (!stack.named.depth)
        return NO_STACK;
    size_t frame = code_site(stack.named.frames, stack.named.depth), caller;
    while ((caller = user_caller(&stack.named, frame)) < stack.named.depth &&
           is_wrapper(names, &stack, frame, role))
        frame = caller;
    const struct named_frame *chosen = &stack.named.frames[frame];
    names->lacks_lines |= chosen->author == CODE_USER && !chosen->has_line;
    return frames_store(&names->frames, &stack.named, frame);
}

uint32_t sites_stack(struct site_names *names, uint64_t site, enum site_role role)
{
    if (site <= OTHER_SITES || site >= REGION_SITES)
        return NO_STACK;
    uint32_t *stack = &names->stacks[role][site];
    /* One more is stored, so that a site with no stack is not tried again. */
    if (!*stack)
        *stack = name_site(names, site, role) + 1;
    return *stack - 1;
}

const char *sites_text(struct site_names *names, uint64_t site, enum site_role role)
{
    const char *text = stack_store_site(names->frames.store, sites_stack(names, site, role));
    return text ? text : "(other sites)";
}
