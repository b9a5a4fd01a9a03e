/* What the tests of the outside agent and its readers share. */
#ifndef TESTS_RUNTIMES_OUTSIDE_H
#define TESTS_RUNTIMES_OUTSIDE_H

#include <string.h>

#include "tests/support/test.h"

#define OUTSIDE built("libexec/gctop/attach-outside")
#define WAITS(build) built("tests/workloads/outside/waits-" build)

/* Waits until the program is ready, starts the agent beside it, and connects. */
static inline struct client *read_from_outside(struct child *program)
{
    child_expect(program, "ready");
    START(OUTSIDE, "--listen", child_pid(program));
    return client_connect(program->pid);
}

/* The number, or -1 while it is absent. */
static inline double number_or_none(json_t *row, const char *path)
{
    return json_is_number(at(row, path)) ? number_at(row, path) : -1;
}

/* The first row whose field has this text in it, or NULL. */
static inline json_t *row_having(json_t *snapshot, const char *table, const char *key,
                                 const char *part)
{
    size_t index;
    json_t *row;
    json_array_foreach (at(snapshot, table), index, row)
        if (json_is_string(at(row, key)) && strstr(string_at(row, key), part))
            return row;
    return NULL;
}

#endif
