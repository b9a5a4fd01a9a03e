/* Runs tests/workloads/go/lab.go, as built by the Go that $GO_WORKLOADS stands for. */
#ifndef TESTS_RUNTIMES_GO_LAB_H
#define TESTS_RUNTIMES_GO_LAB_H

#include <stdlib.h>

#include "tests/runtimes/outside/outside.h"

/* "lab" has debug information and a heap profile; "lab-stripped" has neither, and is a PIE. */
static inline const char *lab_path(const char *name)
{
    const char *folder = getenv("GO_WORKLOADS");
    return built(textf("%s/%s", folder ? folder : "tests/workloads/go", name));
}

static inline void lab_do(struct child *lab, const char *command)
{
    child_send(lab, command);
    child_expect(lab, "done");
}

/* What the runtime says of itself. */
static inline json_t *lab_stats(struct child *lab)
{
    child_send(lab, "stats");
    json_t *stats = parse("%s", child_expect(lab, "stats "));
    child_expect(lab, "done");
    return stats;
}

#endif
