/* Stacks are a tree whose nodes point to their callers, so stacks share their outer frames. */
#include "runtime/probe/profiles/stack_store.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/probe/base/slab.h"
#include "runtime/probe/base/utf8.h"

enum { TEXT_BYTES = 4 << 20, CALLERS_WHEN_SHORT = 3, WHOLE_STACK_NODES = MAX_STACK_NODES / 4 * 3 };

struct frame {
    uint64_t hash;
    uint32_t text; /* an offset in `texts` */
    bool in_library;
};

struct node {
    uint32_t frame, caller;
    _Atomic uint32_t site; /* set once a stack ends here */
};

/* Entry 0 of `frames` and `nodes` is unused. The indexes are open-addressed, and half empty. */
struct stack_storage {
    uint32_t frame_count, node_count, text_bytes;
    struct frame frames[MAX_STORED_FRAMES + 1];
    struct node nodes[MAX_STACK_NODES + 1];
    _Atomic uint32_t frame_index[2 * MAX_STORED_FRAMES], node_index[2 * MAX_STACK_NODES];
    char texts[TEXT_BYTES];
};

static struct stack_storage *storage_of(struct stack_store *store)
{
    if (!store->storage) {
        slab_lock();
        if (!store->storage)
            store->storage = slab_map(sizeof *store->storage);
        slab_unlock();
    }
    return store->storage;
}

bool stack_frame_matches(const char *frame, const char *pattern)
{
    return *pattern == '*' ? strstr(frame, pattern + 1) != NULL
                           : strncmp(frame, pattern, strlen(pattern)) == 0;
}

static bool is_library(const struct stack_store *store, const char *text)
{
    for (const char *const *pattern = store->library; pattern && *pattern; pattern++)
        if (stack_frame_matches(text, *pattern))
            return true;
    return false;
}

/* Returns the frame, or NO_FRAME and in `place` where it would go. */
static uint32_t find_frame(const struct stack_storage *storage, uint64_t hash, size_t *place)
{
    for (*place = hash;; ++*place) {
        *place %= LENGTH(storage->frame_index);
        uint32_t frame = storage->frame_index[*place];
        if (!frame || storage->frames[frame].hash == hash)
            return frame;
    }
}

uint32_t stack_store_frame(struct stack_store *store, const char *text, bool in_library)
{
    struct stack_storage *storage = text ? storage_of(store) : NULL;
    if (!storage)
        return NO_FRAME;
    size_t place;
    uint64_t hash = text_hash(text);
    uint32_t frame = find_frame(storage, hash, &place);
    if (frame)
        return frame;
    in_library = in_library || is_library(store, text);
    slab_lock();
    frame = find_frame(storage, hash, &place);
    if (!frame && storage->frame_count < MAX_STORED_FRAMES &&
        storage->text_bytes + MAX_TEXT_BYTES <= TEXT_BYTES) {
        frame = ++storage->frame_count;
        storage->frames[frame] =
            (struct frame){.hash = hash, .text = storage->text_bytes, .in_library = in_library};
        storage->text_bytes +=
            utf8_copy(storage->texts + storage->text_bytes, MAX_TEXT_BYTES, text) + 1;
        storage->frame_index[place] = frame;
    }
    slab_unlock();
    return frame;
}

static uint32_t find_node(const struct stack_storage *storage, uint32_t frame, uint32_t caller,
                          size_t *place)
{
    for (*place = hash_combine(frame, caller);; ++*place) {
        *place %= LENGTH(storage->node_index);
        uint32_t node = storage->node_index[*place];
        if (!node || (storage->nodes[node].frame == frame && storage->nodes[node].caller == caller))
            return node;
    }
}

/* Finds the stack, or adds it if the store then has at most `node_limit` nodes. */
static uint32_t intern(struct stack_storage *storage, const uint32_t *frames, size_t depth,
                       size_t node_limit)
{
    size_t place;
    uint32_t stack = NO_STACK, next;
    for (; depth && (next = find_node(storage, frames[depth - 1], stack, &place)); depth--)
        stack = next;
    if (!depth)
        return stack;
    slab_lock();
    bool fits = storage->node_count + depth <= node_limit;
    for (; fits && depth; depth--, stack = next) {
        if ((next = find_node(storage, frames[depth - 1], stack, &place)))
            continue;
        next = ++storage->node_count;
        storage->nodes[next].frame = frames[depth - 1];
        storage->nodes[next].caller = stack;
        storage->node_index[place] = next;
    }
    slab_unlock();
    return fits ? stack : NO_STACK;
}

static size_t site_position(const struct stack_storage *storage, const uint32_t *frames,
                            size_t depth, uint32_t site)
{
    for (size_t i = 0; i < depth; i++)
        if (frames[i] == site)
            return i;
    for (size_t i = 0; i < depth; i++)
        if (!storage->frames[frames[i]].in_library)
            return i;
    return 0;
}

uint32_t stack_store_intern(struct stack_store *store, const uint32_t *frames, size_t depth,
                            uint32_t site)
{
    struct stack_storage *storage = depth ? storage_of(store) : NULL;
    if (!storage)
        return NO_STACK;
    /* A frame that found no room ends the stack: what lies beyond it would read as its caller. */
    size_t named = 0;
    while (named < depth && frames[named])
        named++;
    size_t position = site_position(storage, frames, named, site);
    size_t whole = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    size_t kept = named < whole ? named : whole;
    uint32_t stack = intern(storage, frames, kept, WHOLE_STACK_NODES);
    if (!stack) {
        if (kept > position + 1 + CALLERS_WHEN_SHORT)
            kept = position + 1 + CALLERS_WHEN_SHORT;
        stack = intern(storage, frames, kept, MAX_STACK_NODES);
    }
    if (!stack || kept < whole)
        count_add(stack ? &store->shortened : &store->dropped, 1);
    if (stack && !storage->nodes[stack].site)
        storage->nodes[stack].site = site ? site : frames[position];
    return stack;
}

uint32_t stack_store_intern_texts(struct stack_store *store, const char *const *frames,
                                  size_t depth, const char *site)
{
    uint32_t numbers[MAX_STACK_DEPTH];
    if (depth > MAX_STACK_DEPTH)
        depth = MAX_STACK_DEPTH;
    for (size_t i = 0; i < depth; i++)
        numbers[i] = stack_store_frame(store, frames[i], false);
    return stack_store_intern(store, numbers, depth, stack_store_frame(store, site, false));
}

static const char *frame_text(const struct stack_storage *storage, uint32_t frame)
{
    return storage->texts + storage->frames[frame].text;
}

const char *stack_store_frame_text(const struct stack_store *store, uint32_t frame)
{
    return frame ? frame_text(store->storage, frame) : NULL;
}

const char *stack_store_site(const struct stack_store *store, uint32_t stack)
{
    return stack ? frame_text(store->storage, store->storage->nodes[stack].site) : NULL;
}

bool stack_store_site_is_library(const struct stack_store *store, uint32_t stack)
{
    return stack && store->storage->frames[store->storage->nodes[stack].site].in_library;
}

size_t stack_store_texts(const struct stack_store *store, uint32_t stack,
                         const char *frames[MAX_STACK_DEPTH])
{
    size_t depth = 0;
    for (; stack; stack = store->storage->nodes[stack].caller)
        frames[depth++] = frame_text(store->storage, store->storage->nodes[stack].frame);
    return depth;
}

uint64_t stack_store_hash(const struct stack_store *store, uint32_t stack)
{
    uint64_t hash = 0;
    for (; stack; stack = store->storage->nodes[stack].caller)
        hash = hash_combine(hash, store->storage->frames[store->storage->nodes[stack].frame].hash);
    return hash;
}

void stack_store_fill(const struct stack_store *store, uint32_t stack, struct row *row,
                      size_t column)
{
    row_set_stack(row, column, row->frames, stack_store_texts(store, stack, row->frames));
}

void stack_store_describe(const struct stack_store *store, struct about *about)
{
    about->dropped += count_get(&store->dropped);
    if (!about->note && count_get(&store->dropped))
        about->note = "There are too many different stacks; new ones are counted without a stack.";
    else if (!about->note && count_get(&store->shortened))
        about->note = "There are too many different stacks; new ones are cut short.";
}

void stack_store_free(struct stack_store *store)
{
    if (store->storage)
        munmap(store->storage, sizeof *store->storage);
    *store = (struct stack_store){.library = store->library};
}
