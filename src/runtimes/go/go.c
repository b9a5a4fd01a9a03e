/* Go has no agent to load: it is always read from outside. */
#include "src/runtimes/go/rules.h"
#include "src/runtimes/runtime.h"

const struct runtime go_runtime = {.name = "go", .rules = &go_rules};
