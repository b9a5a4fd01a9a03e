#include "runtime/outside/go/program.h"

#include <stdio.h>

#include "runtime/outside/go/globals.h"
#include "runtime/probe/base/count.h"

/* In .go.buildinfo, as of Go 1.18. */
enum { BUILD_FLAGS = 15, BUILD_HAS_TEXTS = 2, BUILD_VERSION = 32 };
/* The table's magic number is the first of these before Go 1.20, and the second since. */
#define TABLE_MAGIC UINT32_C(0xfffffff0)
enum {
    MAX_HEADER_BYTES = 128,
    MODULE_BYTES = 512,
    CHUNK_BYTES = 1 << 16,
    MAX_SCAN_BYTES = 64 << 20
};
enum { MAX_FIELDS = 32, MAIN_GOROUTINE = 1 };

#ifdef __x86_64__
enum { HAS_LAYOUTS = true };
#else
enum { HAS_LAYOUTS = false };
#endif

/* The executable's bytes from an address of the process. */
static struct bytes file_bytes(const struct module *module, uint64_t address)
{
    struct bytes bytes;
    bytes.start = symbols_bytes(module->code.symbols, address - module->code.bias, &bytes.size);
    return bytes;
}

bool go_program_recognise(struct address_space *space)
{
    const struct module *module = address_space_program(space);
    struct symbol section;
    return module && symbols_section(module->code.symbols, ".go.buildinfo", &section);
}

static void read_version(struct go_program *program, const struct module *module)
{
    struct symbol section = {.start = 0};
    symbols_section(module->code.symbols, ".go.buildinfo", &section);
    struct bytes info = file_bytes(module, section.start + module->code.bias);
    struct bytes text = bytes_from(info, BUILD_VERSION + 1);
    size_t length = bytes_number(info, BUILD_VERSION, 1);
    if (bytes_number(info, BUILD_FLAGS, 1) & BUILD_HAS_TEXTS && length && length <= text.size)
        snprintf(program->version, sizeof program->version, "%.*s", (int)length, text.start);
    else
        snprintf(program->version, sizeof program->version, "a Go older than 1.18");
}

/* runtime.moduledata starts with the table's header, and then a slice that follows that header. */
static bool is_module_data(const struct module *module, struct bytes words)
{
    uint64_t header = bytes_u64(words, 0);
    return header && bytes_u64(words, 8) - header - 1 < MAX_HEADER_BYTES &&
           (bytes_u32(file_bytes(module, header), 0) & ~1u) == TABLE_MAGIC;
}

/* Its pointers are relocated as the program loads, so it is looked for in memory. */
static uint64_t find_module_data(struct remote *remote, const struct module *module)
{
    static unsigned char chunk[CHUNK_BYTES + 8];
    struct symbol section;
    if (!symbols_section(module->code.symbols, ".go.module", &section) &&
        !symbols_section(module->code.symbols, ".noptrdata", &section))
        return 0;
    for (uint64_t done = 0; done < section.size && done < MAX_SCAN_BYTES; done += CHUNK_BYTES) {
        uint64_t address = section.start + module->code.bias + done;
        struct bytes bytes = {.start = chunk,
                              .size = remote_read_some(remote, address, chunk, sizeof chunk)};
        for (size_t at = 0; at < bytes.size; at += 8)
            if (is_module_data(module, bytes_from(bytes, at)))
                return address + at;
    }
    return 0;
}

static struct bytes read_slice(const struct module *module, struct bytes data, uint32_t offset,
                               size_t element_bytes)
{
    struct bytes bytes = file_bytes(module, bytes_u64(data, offset));
    uint64_t length = bytes_u64(data, offset + 8);
    bytes.size = length <= bytes.size / element_bytes ? length * element_bytes : 0;
    return bytes;
}

static bool find_runtime(struct go_program *program, const struct module *module)
{
    const struct go_layout *layout = program->layout;
    unsigned char copy[MODULE_BYTES];
    struct bytes data = BYTES_OF(copy);
    if (!remote_read(program->remote, find_module_data(program->remote, module), copy, sizeof copy))
        return false;
    struct go_function_table *table = &program->functions;
    *table = (struct go_function_table){
        .layout = layout,
        .text = bytes_u64(data, layout->module_text),
        .names = read_slice(module, data, layout->module_names, 1),
        .units = read_slice(module, data, layout->module_units, 4),
        .files = read_slice(module, data, layout->module_files, 1),
        .values = read_slice(module, data, layout->module_values, 1),
        .records = read_slice(module, data, layout->module_records, 1),
        .functions = read_slice(module, data, layout->module_functions, 8),
        .function_data = file_bytes(module, bytes_u64(data, layout->module_function_data))};
    /* The last entry only marks the end. */
    table->count = table->functions.size ? table->functions.size / 8 - 1 : 0;
    return go_globals_find(table, file_bytes(module, table->text),
                           bytes_u64(data, layout->module_data_start),
                           bytes_u64(data, layout->module_data_end), program->globals);
}

/* The first goroutine has the id 1 and starts in runtime.main. Cycles end in the order begun. */
static bool holds_invariants(const struct go_program *program)
{
    const struct go_layout *layout = program->layout;
    uint64_t ended, forced, begun, procs, goroutines;
    const struct go_field fields[] = {GO_FIELD(GO_STATS, layout->stats_forced, 4, &forced),
                                      GO_FIELD(GO_STATS, layout->stats_count, 4, &ended),
                                      GO_FIELD(GO_WORK, layout->work_cycles, 4, &begun),
                                      GO_FIELD(GO_MAX_PROCS, 0, 4, &procs),
                                      GO_FIELD(GO_GOROUTINES, 0, 8, &goroutines)};
    if (!go_program_read(program, fields, LENGTH(fields)))
        return false;
    struct go_function first;
    uint64_t g = remote_word(program->remote, goroutines);
    /* We may lose the CPU between two fields. */
    return forced <= ended && begun - ended < 256 && procs && procs <= UINT16_MAX &&
           remote_word(program->remote, g + layout->g_id) == MAIN_GOROUTINE &&
           go_function_find(&program->functions,
                            remote_word(program->remote, g + layout->g_start_pc), &first) &&
           strcmp(first.name, "runtime.main") == 0;
}

bool go_program_open(struct go_program *program, struct address_space *space, char *why,
                     size_t why_bytes)
{
    const struct module *module = address_space_program(space);
    *program = (struct go_program){.remote = space->remote};
    read_version(program, module);
    program->layout = HAS_LAYOUTS ? go_layout_find(program->version) : NULL;
    if (!program->layout)
        snprintf(why, why_bytes,
                 "Built with %s. This gctop reads Go 1.%d to 1.%d on x86-64, so it shows threads "
                 "alone.",
                 program->version, go_layouts[0].minor_version,
                 go_layouts[go_layout_count - 1].minor_version);
    else if (!find_runtime(program, module) || !holds_invariants(program))
        snprintf(why, why_bytes,
                 "Its runtime is not laid out like a plain %s, as in an experimental or obfuscated "
                 "build, so gctop shows threads alone.",
                 program->version);
    else
        return true;
    return false;
}

bool go_program_read(const struct go_program *program, const struct go_field *fields, size_t count)
{
    struct remote_span spans[MAX_FIELDS];
    for (size_t i = 0; i < count && i < MAX_FIELDS; i++) {
        *fields[i].into = 0;
        spans[i] =
            (struct remote_span){.address = program->globals[fields[i].global] + fields[i].offset,
                                 .into = fields[i].into,
                                 .size = fields[i].width};
    }
    return count <= MAX_FIELDS && remote_read_many(program->remote, spans, count);
}
