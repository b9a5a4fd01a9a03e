#include "runtime/outside/go/function_table.h"

/* The start of runtime._func, which has been the same since Go 1.18. */
enum { RECORD_NAME = 4, RECORD_SP = 16, RECORD_FILE = 20, RECORD_LINE = 24 };
enum { RECORD_VALUE_TABLES = 28, RECORD_UNIT = 32 };
enum { ENTRY_BYTES = 8, FLAG_OUTERMOST = 1, INLINE_INDEX_TABLE = 2, INLINE_TREE_DATA = 3 };
enum { MAX_VALUE_STEPS = 1 << 18 };

static uint64_t start_of(const struct go_function_table *table, size_t number)
{
    return table->text + bytes_u32(table->functions, number * ENTRY_BYTES);
}

struct go_function go_function_numbered(const struct go_function_table *table, size_t number)
{
    struct bytes record =
        bytes_from(table->records, bytes_u32(table->functions, number * ENTRY_BYTES + 4));
    return (struct go_function){
        .name = bytes_text(table->names, bytes_u32(record, RECORD_NAME)),
        .start = start_of(table, number),
        .end = start_of(table, number + 1),
        .is_outermost = bytes_number(record, table->layout->function_flags, 1) & FLAG_OUTERMOST,
        .record = record};
}

bool go_function_find(const struct go_function_table *table, uint64_t pc,
                      struct go_function *function)
{
    size_t low = 0, high = table->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(start_of(table, middle) <= pc ? &low : &high) = middle;
    }
    *function = go_function_numbered(table, low);
    return pc >= function->start && pc < function->end;
}

static uint32_t take_varint(struct bytes *bytes)
{
    uint32_t number = 0;
    for (int shift = 0; shift < 32 && bytes->size; shift += 7) {
        unsigned char byte = *bytes->start;
        *bytes = bytes_from(*bytes, 1);
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

/* A table is pairs of a zigzag step in the value and a step in the pc. -1 if it has no answer. */
static int32_t value_at(const struct go_function_table *table, const struct go_function *function,
                        uint32_t table_offset, uint64_t pc)
{
    struct bytes steps = bytes_from(table->values, table_offset);
    uint32_t value = UINT32_MAX;
    uint64_t reached = function->start;
    for (int i = 0; table_offset && steps.size && i < MAX_VALUE_STEPS; i++) {
        uint32_t step = take_varint(&steps);
        if (!step && i)
            break;
        value += step >> 1 ^ -(step & 1);
        reached += take_varint(&steps);
        if (pc < reached)
            return (int32_t)value;
    }
    return -1;
}

int32_t go_function_frame_bytes(const struct go_function_table *table,
                                const struct go_function *function, uint64_t pc)
{
    return value_at(table, function, bytes_u32(function->record, RECORD_SP), pc);
}

static struct go_frame frame_at(const struct go_function_table *table,
                                const struct go_function *function, const char *name, uint64_t pc)
{
    struct bytes record = function->record;
    int32_t file = value_at(table, function, bytes_u32(record, RECORD_FILE), pc);
    uint64_t entry = (uint64_t)bytes_u32(record, RECORD_UNIT) + (uint32_t)file;
    return (struct go_frame){
        .function = name,
        .file = file < 0 ? "" : bytes_text(table->files, bytes_u32(table->units, entry * 4)),
        .line = value_at(table, function, bytes_u32(record, RECORD_LINE), pc)};
}

size_t go_function_frames(const struct go_function_table *table, const struct go_function *function,
                          uint64_t pc, struct go_frame frames[static GO_MAX_INLINED])
{
    const struct go_layout *layout = table->layout;
    /* The record ends in how many data it has; then come its tables' offsets, and theirs. */
    struct bytes offsets = bytes_from(function->record, layout->function_bytes);
    uint64_t tables = bytes_u32(function->record, RECORD_VALUE_TABLES);
    bool inlines = tables > INLINE_INDEX_TABLE &&
                   bytes_number(function->record, layout->function_bytes - 1, 1) > INLINE_TREE_DATA;
    struct bytes tree =
        bytes_from(table->function_data, bytes_u32(offsets, (tables + INLINE_TREE_DATA) * 4));

    size_t count = 0;
    for (int depth = 0; inlines && tree.size && depth < 4 * GO_MAX_INLINED; depth++) {
        int32_t index = value_at(table, function, bytes_u32(offsets, INLINE_INDEX_TABLE * 4), pc);
        if (index < 0)
            break;
        struct bytes call = bytes_from(tree, (uint64_t)index * layout->inlined_bytes);
        const char *name = bytes_text(table->names, bytes_u32(call, layout->inlined_name));
        if (count < GO_MAX_INLINED - 1)
            frames[count++] = frame_at(table, function, name, pc);
        pc = function->start + bytes_u32(call, layout->inlined_parent_pc);
    }
    frames[count++] = frame_at(table, function, function->name, pc);
    return count;
}
