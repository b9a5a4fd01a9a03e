#include "runtime/outside/python/locks.h"

/*
 * The lock objects are private to _threadmodule.c, so no header describes them. In every version
 * the first field is the lock itself or points to its semaphore, and an RLock's second is its
 * owner.
 */
enum { MAX_SLOTS = 24, TYPE_NAME_BYTES = 24 };
/* From 3.13 a waiter sleeps on a semaphore on its own stack, just behind the lock's address. */
enum { OWN_STACK_BYTES = 16 << 10 };

static bool has_type(struct python *python, uint64_t object, const char *name)
{
    const struct python_layout *layout = python->layout;
    char found[TYPE_NAME_BYTES];
    uint64_t type = remote_word(python->remote, object + layout->object.type);
    return type &&
           remote_read(python->remote, remote_word(python->remote, type + layout->type.name), found,
                       strlen(name) + 1) &&
           memcmp(found, name, strlen(name) + 1) == 0;
}

static struct python_lock as_lock(struct python *python, uint64_t object)
{
    if (has_type(python, object, "_thread.lock"))
        return (struct python_lock){.object = object};
    if (has_type(python, object, "_thread.RLock"))
        return (struct python_lock){.object = object, .is_reentrant = true};
    return (struct python_lock){.object = 0};
}

/* Reads the word at an offset of each object. */
static void follow(struct python *python, const uint64_t *objects, size_t count, uint32_t offset,
                   uint64_t *words)
{
    struct remote_span spans[2 * MAX_SLOTS];
    for (size_t i = 0; i < count; i++)
        spans[i] = (struct remote_span){
            .address = objects[i] + offset, .into = &words[i], .size = sizeof *words};
    remote_read_many(python->remote, spans, count);
}

/* The values on a frame's stack, each followed by what would be its `self` if it were a method. */
static size_t read_values(struct python *python, const struct python_frame *frame, size_t slots,
                          uint64_t values[static 2 * MAX_SLOTS])
{
    enum { LOWEST_ADDRESS = 1 << 16 };
    size_t count = 0;
    slots = slots < MAX_SLOTS ? slots : MAX_SLOTS;
    remote_read(python->remote, frame->slots + frame->place.variables * sizeof *values, values,
                slots * sizeof *values);
    for (size_t i = 0; i < slots; i++)
        if (values[i] >= LOWEST_ADDRESS)
            values[count++] = values[i] & ~UINT64_C(3);
    follow(python, values, count, python->layout->method.self, values + count);
    return 2 * count;
}

/* A lock, or a method of it, is still on the stack of the frame that called it. */
static struct python_lock find_by_semaphore(struct python *python, const struct python_frame *frame,
                                            uint64_t semaphore)
{
    uint64_t values[2 * MAX_SLOTS], semaphores[2 * MAX_SLOTS];
    size_t count = read_values(python, frame, frame->place.stack_size, values);
    follow(python, values, count, python->layout->object.size, semaphores);
    for (size_t i = 0; i < count; i++) {
        struct python_lock lock = {.object = 0};
        if (semaphores[i] == semaphore && (lock = as_lock(python, values[i])).object)
            return lock;
    }
    return (struct python_lock){.object = 0};
}

struct python_lock python_lock_waited_for(struct python *python, const struct python_stack *stack,
                                          uint64_t futex, uint64_t sp)
{
    if (futex - sp >= OWN_STACK_BYTES)
        return find_by_semaphore(python, &stack->frames[0], futex);
    uint64_t parked_on = remote_word(python->remote, futex - sizeof(uint64_t));
    return as_lock(python, parked_on - python->layout->object.size);
}

pid_t python_rlock_owner(struct python *python, uint64_t object)
{
    return python_find_tid(
        python, remote_word(python->remote, object + python->layout->object.size + sizeof object));
}

/* A `with` block keeps its __exit__ method on the stack, below what a handler would discard. */
void python_open_blocks(struct python *python, const struct python_stack *stack,
                        struct python_blocks *blocks)
{
    blocks->count = 0;
    for (const struct python_frame *frame = stack->frames; frame < stack->frames + stack->depth;
         frame++) {
        uint64_t values[2 * MAX_SLOTS];
        size_t slots = frame->place.block_slots;
        size_t count = slots ? read_values(python, frame, slots, values) : 0;
        for (size_t i = 0; i < count && blocks->count < MAX_BLOCK_OBJECTS; i++)
            blocks->objects[blocks->count++] = values[i];
    }
}

bool python_self_is(struct python *python, const struct python_frame *frame, const char *type)
{
    return has_type(python, remote_word(python->remote, frame->slots) & ~UINT64_C(3), type);
}
