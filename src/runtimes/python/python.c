/* CPython has no agent to load: it is always read from outside. */
#include "src/runtimes/python/rules.h"
#include "src/runtimes/runtime.h"

const struct runtime python_runtime = {
    .name = "python",
    .rules = &python_rules,
    .executables = {"python", "python3", "python3.[0-9]*"},
    .libraries = {"libpython3.[0-9]*.so*"},
};
