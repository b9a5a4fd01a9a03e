/*
 * Feeds the Go reader a process whose memory and function table are the input. Most words are made
 * small, so that they point back into that memory, as trees, lists and stacks with cycles do.
 */
#include <stdlib.h>

#include "runtime/outside/go/collections.h"
#include "runtime/outside/go/globals.h"
#include "runtime/outside/go/heap_profile.h"
#include "runtime/outside/go/locks.h"
#include "runtime/outside/go/population.h"

enum { WORDS = 3072, FILLED_WORDS = 256, HUGE = 0xf0, PARTS = 5 };

struct reader {
    struct collector collector;
    struct stack_store store;
    struct address_space space;
    struct wait_table waits;
    struct go_stacks stacks;
    struct go_collections collections;
    struct go_population population;
    struct go_locks locks;
    struct go_heap_profile profile;
};

static void fill(uint64_t *memory, const uint8_t *data, size_t size, size_t first)
{
    for (size_t i = 0; i < size && i < FILLED_WORDS; i++)
        memory[(first + i) % WORDS] = data[i] >= HUGE ? UINT64_MAX << (data[i] - HUGE) * 4
                                      : data[i] < 16  ? data[i]
                                                      : data[i] * 8u;
}

static struct go_function_table table_of(const struct go_layout *layout, struct bytes input,
                                         struct bytes memory)
{
    static const uint32_t functions[] = {0, 0, 512, 64, 1024, 128, 2048, 0};
    static const char names[] = "runtime.main\0sync.(*RWMutex).Lock\0main.f\0runtime.allgadd";
    return (struct go_function_table){
        .layout = layout,
        .count = LENGTH(functions) / 2 - 1,
        .functions = {.start = (const unsigned char *)functions, .size = sizeof functions},
        .names = {.start = (const unsigned char *)names, .size = sizeof names},
        .records = input,
        .values = input,
        .files = input,
        .units = memory,
        .function_data = memory};
}

/* One part for each input, since each may walk to its limit. */
static void read_part(struct reader *reader, size_t part)
{
    if (part == 0) {
        go_locks_sample(&reader->locks, false);
    } else if (part == 1) {
        go_population_refresh(&reader->population);
        go_population_add_waits(&reader->population, &reader->waits, 1);
    } else if (part == 2) {
        go_heap_profile_refresh(&reader->profile);
    } else {
        go_collections_read(&reader->collections, true);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint64_t memory[WORDS];
    struct bytes input = {.start = data, .size = size};
    struct bytes image = {.start = (const unsigned char *)memory, .size = sizeof memory};
    struct remote remote;
    remote_open_image(&remote, 0, memory, sizeof memory);
    memset(memory, 0, sizeof memory);
    fill(memory, data, size, 0);

    const struct go_layout *layout = &go_layouts[size % go_layout_count];
    struct go_program program = {
        .remote = &remote, .layout = layout, .functions = table_of(layout, input, image)};
    go_globals_find(&program.functions, input, 0, UINT32_MAX, program.globals);
    for (size_t i = 0; i < GO_GLOBAL_COUNT; i++)
        program.globals[i] = 16 * i;
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader || !go_stacks_init(&reader->stacks, &program, &reader->store))
        abort();
    wait_table_init(&reader->waits, &reader->store, NULL);
    go_collections_init(&reader->collections, &program, &reader->collector);
    go_population_init(&reader->population, &reader->stacks);
    go_locks_init(&reader->locks, &reader->stacks, &reader->space, &reader->waits);
    go_heap_profile_init(&reader->profile, &reader->stacks);
    read_part(reader, size % PARTS);
    /* The memory changes between two reads, the count of collections with it. */
    fill(memory, data + size / 2, size - size / 2, 0);
    fill(memory, data, size, layout->stats_count / 8 - 8);
    read_part(reader, size % PARTS);

    go_heap_profile_free(&reader->profile);
    go_locks_free(&reader->locks);
    go_population_free(&reader->population);
    wait_table_clear(&reader->waits);
    go_stacks_free(&reader->stacks);
    stack_store_free(&reader->store);
    free(reader);
    return 0;
}
