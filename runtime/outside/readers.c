#include "runtime/outside/readers.h"

/* A line for each folder that defines NAME_reader. */
// clang-format off
#define READERS(READER) \
    READER(go) \
    READER(ruby) \
    READER(python) \
    /* the end */
// clang-format on

#define DECLARE(name) extern const struct runtime_reader name##_reader;
#define LIST(name) &name##_reader,

READERS(DECLARE)

const struct runtime_reader *readers_recognise(struct address_space *space)
{
    static const struct runtime_reader *const readers[] = {READERS(LIST) NULL};
    const struct runtime_reader *const *reader = readers;
    while (*reader && !(*reader)->recognise(space))
        reader++;
    return *reader;
}
