/* Whatever a Ruby's memory holds, reading it ends, stays in bounds and gives texts that end. */
#include <assert.h>

#include "runtime/ruby/reader/frames.h"
#include "runtime/ruby/reader/objects.h"
#include "runtime/ruby/reader/objspace.h"
#include "runtime/ruby/reader/vm.h"
#include "runtime/ruby/sampling/thread_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { BASE = 1 << 16, MAX_READS = 5000 };

struct image {
    const uint8_t *bytes;
    size_t size, reads;
};

/* The input repeats through all of memory, so that every pointer leads somewhere. */
static bool read_image(void *context, uint64_t address, void *into, size_t size)
{
    struct image *image = context;
    if (image->reads++ > MAX_READS)
        return false;
    for (size_t done = 0, at = (address - BASE) % image->size; done < size; at = 0) {
        size_t part = image->size - at < size - done ? image->size - at : size - done;
        memcpy((char *)into + done, image->bytes + at, part);
        done += part;
    }
    return true;
}

static void name_frame(const struct ruby_vm *vm)
{
    struct control_frame frame;
    struct frame_name name;
    if (ruby_read(vm, BASE, &frame, sizeof frame) &&
        frame_name(vm, &frame, frame_code(vm, &frame), &name))
        assert(strlen(name.text) < sizeof name.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct stack_store stacks;
    static struct thread_list list;
    struct gc_stat stat;
    struct pool_stats pools;
    char name[MAX_NAME_BYTES];
    for (const struct ruby_layout *layout = ruby_layouts; size && layout->version; layout++) {
        struct image image = {.bytes = data, .size = size};
        struct ruby_vm vm = {.read = read_image,
                             .context = &image,
                             .layout = layout,
                             .address = BASE,
                             .objspace = BASE,
                             .symbols = BASE};
        name_frame(&vm);
        if (ruby_class_name(&vm, BASE, name))
            assert(*name >= 'A' && *name <= 'Z');
        if (objspace_read(&vm, &stat, &pools))
            assert(stat.major_count <= stat.count && pools.count <= MAX_POOLS);
        list.reader.vm = &vm;
        list.reader.store = &stacks;
        thread_list_read(&list);
        assert(list.count <= MAX_THREADS);
        ruby_vm_check(&vm);
        vm.address = vm.symbols = 0;
        ruby_vm_search(&vm, BASE, BASE + 256);
    }
    return 0;
}
