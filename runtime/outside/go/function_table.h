/* Go's own table of functions, lines and frame sizes (the pclntab), which stripping leaves in. */
#ifndef OUTSIDE_GO_FUNCTION_TABLE_H
#define OUTSIDE_GO_FUNCTION_TABLE_H

#include <stdbool.h>

#include "runtime/outside/go/bytes.h"
#include "runtime/outside/go/layout.h"

enum { GO_MAX_INLINED = 16 };

struct go_function_table {
    const struct go_layout *layout;
    uint64_t text; /* the address in the process from which functions are counted */
    size_t count;
    struct bytes names, units, files, values, records, functions, function_data;
};

struct go_function {
    const char *name;
    uint64_t start, end;
    bool is_outermost; /* nothing calls it */
    struct bytes record;
};

/* The texts are "" if unknown, and last as long as the table. */
struct go_frame {
    const char *function, *file;
    int line;
};

struct go_function go_function_numbered(const struct go_function_table *table, size_t number);
bool go_function_find(const struct go_function_table *table, uint64_t pc,
                      struct go_function *function);
/* How far above sp the return address is at this pc, or -1. */
int32_t go_function_frame_bytes(const struct go_function_table *table,
                                const struct go_function *function, uint64_t pc);
/* What is inlined at this pc, innermost first, and last the function itself. Returns how many. */
size_t go_function_frames(const struct go_function_table *table, const struct go_function *function,
                          uint64_t pc, struct go_frame frames[static GO_MAX_INLINED]);

#endif
