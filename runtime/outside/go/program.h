/* A running Go program whose version is known and whose runtime has been found. */
#ifndef OUTSIDE_GO_PROGRAM_H
#define OUTSIDE_GO_PROGRAM_H

#include "runtime/outside/go/function_table.h"
#include "runtime/outside/stacks/address_space.h"

struct go_program {
    struct remote *remote;
    char version[48]; /* "go1.22.5" */
    const struct go_layout *layout;
    struct go_function_table functions;
    uint64_t globals[GO_GLOBAL_COUNT];
};

/* One field of a global, to be read into a number that is at least as wide. */
struct go_field {
    enum go_global global;
    uint32_t offset;
    size_t width;
    uint64_t *into;
};

#define GO_FIELD(of, at, bytes, number)                                                            \
    {                                                                                              \
        .global = (of), .offset = (at), .width = (bytes), .into = (number)                         \
    }

bool go_program_recognise(struct address_space *space);
/* On failure, `why` has one sentence. */
bool go_program_open(struct go_program *program, struct address_space *space, char *why,
                     size_t why_bytes);
/* Reads up to 32 fields together, in their order. False if any could not be read. */
bool go_program_read(const struct go_program *program, const struct go_field *fields, size_t count);

#endif
