/*
 * Feeds the CPython reader a process whose memory is the input. The first byte picks the version,
 * and the input lies over a small, sound interpreter, so that the first changes already land on
 * something.
 */
#include <stdlib.h>

#include "runtime/outside/python/collections.h"
#include "runtime/outside/python/waits.h"

// clang-format off
enum { BASE = 0x100000, IMAGE_BYTES = 0x4000, TID = 7 };
enum { THREAD = 0x000, FRAME = 0x100, CODE = 0x200, TEXT = 0x300, TABLE = 0x380, LOCK = 0x400,
       TYPE = 0x440, GIL = 0x500, GC = 0x600, ALLOCATOR = 0x700, INTERPRETER = 0x1000 };
// clang-format on

static unsigned char image[IMAGE_BYTES];

static void put(size_t at, uint64_t word)
{
    memcpy(image + at, &word, sizeof word);
}

static void populate(const struct python_layout *layout)
{
    memset(image, 0, sizeof image);
    put(INTERPRETER + layout->interpreter.threads, BASE + THREAD);
    if (layout->allocator.is_indirect)
        put(INTERPRETER + layout->interpreter.allocator, BASE + ALLOCATOR);
    put(THREAD + layout->thread.interpreter, BASE + INTERPRETER);
    put(THREAD + layout->thread.tid, TID);
    put(THREAD + layout->thread.ident, TID);
    put(THREAD + layout->thread.frame, BASE + (layout->thread.frame_is_indirect ? 0xf0 : FRAME));
    put(0xf0 + layout->thread.indirect_frame, BASE + FRAME);
    put(FRAME + layout->frame.code, BASE + CODE);
    put(FRAME + layout->frame.instruction, BASE + CODE + layout->code.instructions);
    put(FRAME + layout->frame.slots, BASE + LOCK);
    put(CODE + layout->object.type, BASE + TYPE);
    image[CODE + layout->code.stack_size] = 1;
    put(CODE + layout->code.name, BASE + TEXT);
    put(CODE + layout->code.file, BASE + TEXT);
    put(CODE + layout->code.lines, BASE + TABLE);
    put(CODE + layout->code.handlers, BASE + TABLE);
    put(TABLE + layout->bytes.length, 8);
    put(TABLE + layout->bytes.data, 0x04000280);
    put(TEXT + layout->object.type, BASE + TYPE);
    put(TEXT + layout->text.length, 16);
    put(TEXT + layout->text.state, layout->text.kind_unit | layout->text.compact_bit);
    memcpy(image + TEXT + layout->text.wide_data, "/lib/python3.1/a", sizeof "/lib/python3.1/a");
    put(LOCK + layout->object.type, BASE + TYPE);
    put(LOCK + layout->object.size, BASE);
    put(TYPE + layout->type.name, BASE + TYPE + 0x40);
    memcpy(image + TYPE + 0x40, "_thread.lock", sizeof "_thread.lock");
}

static void read_everything(struct python *python, struct stack_store *stacks)
{
    static struct python_waits waits;
    static struct collector collector;
    struct python_collections collections;
    struct sampled_thread thread = {.tid = TID, .inner_tid = TID};
    struct sampled_threads threads = {.slots = {.items = &thread, .count = 1}};
    memset(&waits, 0, sizeof waits);
    memset(&collector, 0, sizeof collector);
    waits.places.python = python;
    waits.places.stacks = stacks;
    waits.threads = &threads;
    const uint64_t futexes[] = {BASE, BASE + GIL, BASE + LOCK};
    for (size_t i = 0; i < LENGTH(futexes); i++) {
        struct thread_wait wait = {.tid = TID, .futex = futexes[i], .call.sp = BASE + LOCK};
        python_explain_wait(&waits, &wait);
        python_find_owner(&waits, &wait, i + 1);
    }
    python_running_stack(&waits, TID);
    python_collections_init(&collections, python, &collector);
    python_collections_read(&collections, true);
    python_collections_read(&collections, true);
    python_collections_read_arenas(&collections);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct python python;
    struct stack_store stacks = {.library = NULL};
    struct remote remote;
    if (!size)
        return 0;
    uint64_t version = 0x030b05f0 + (data[0] % 4 << 16);
    populate(python_layout_find(version));
    for (size_t i = 1; i < size && i <= IMAGE_BYTES; i++)
        image[i - 1] ^= data[i];
    remote_open_image(&remote, BASE, image, sizeof image);
    python = (struct python){.remote = &remote,
                             .version = version,
                             .code_type = BASE + TYPE,
                             .text_type = BASE + TYPE,
                             .layout = python_layout_find(version),
                             .interpreter = BASE + INTERPRETER,
                             .gc = BASE + GC,
                             .gil = BASE + GIL};
    read_everything(&python, &stacks);
    stack_store_free(&stacks);
    return 0;
}
