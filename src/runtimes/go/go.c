/* Go has no agent to load: it is always read from outside. */
#include <string.h>

#include "runtime/common/procfs.h"
#include "src/runtimes/go/rules.h"
#include "src/runtimes/runtime.h"

/* Go's linker puts its build id in the first page, as an ELF note of type 4 from "Go". */
static bool is_its_program(const char *executable)
{
    static const char note[] = {4, 0, 0, 0, 'G', 'o', 0, 0};
    char page[4096 + 1];
    return memmem(page, procfs_read(page, sizeof page, "%s", executable), note, sizeof note);
}

const struct runtime go_runtime = {
    .name = "go",
    .rules = &go_rules,
    .is_its_program = is_its_program,
};
