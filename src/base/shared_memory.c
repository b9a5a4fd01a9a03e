#include "src/base/shared_memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "src/base/problem.h"
#include "src/base/process.h"

enum { REST_FACTOR = 100 };

/* Not the time that passes, which on a busy machine is mostly a wait for a core. */
static uint64_t own_cpu_ns(void)
{
    return (uint64_t)process_cpu_ns(getpid());
}

static int64_t figure_bytes(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) * 1024 : -1;
}

static const struct memory_share *read_share(struct shared_memory *memory, pid_t pid)
{
    char text[2048];
    uint64_t began_ns = own_cpu_ns();
    procfs_read(text, sizeof text, "/proc/%d/smaps_rollup", procfs_live_thread(pid));
    memory->next_reading_ns += REST_FACTOR * (own_cpu_ns() - began_ns);
    memory->shares = must(reallocarray(memory->shares, memory->count + 1, sizeof *memory->shares));
    memory->shares[memory->count] =
        (struct memory_share){.pid = pid,
                              .share_bytes = figure_bytes(text, "\nPss:"),
                              .anonymous_bytes = figure_bytes(text, "\nAnonymous:")};
    return &memory->shares[memory->count++];
}

void shared_memory_begin(struct shared_memory *memory, const pid_t *pids)
{
    if (uv_hrtime() < memory->next_reading_ns)
        return;
    memory->next_reading_ns = uv_hrtime();
    memory->count = 0;
    for (; *pids; pids++)
        read_share(memory, *pids);
}

int64_t shared_memory_share(struct shared_memory *memory, pid_t pid,
                            const struct procfs_status *status)
{
    const struct memory_share *share = NULL;
    for (size_t i = 0; i < memory->count && !share; i++)
        share = memory->shares[i].pid == pid ? &memory->shares[i] : NULL;
    share = share ? share : read_share(memory, pid);
    int64_t bytes = share->share_bytes + status->anonymous_bytes - share->anonymous_bytes;
    return share->share_bytes < 0 ? -1 : bytes < 0 ? 0 : bytes;
}

void shared_memory_clear(struct shared_memory *memory)
{
    free(memory->shares);
    *memory = (struct shared_memory){0};
}
