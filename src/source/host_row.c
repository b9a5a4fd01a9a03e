#include "src/source/host_row.h"

#include "src/base/process.h"
#include "src/base/timestamp.h"

/* What the kernel does not tell is negative. */
static void set_known(struct row *row, enum column_id column, double value)
{
    if (value >= 0)
        row_set_number(row, column, value);
}

struct row *host_row(const struct host *host)
{
    struct process process;
    if (!process_read(host->pid, &process))
        return NULL;
    struct row *row = row_new(table_builtin(TABLE_HOST));
    if (process.state == 'T' || process.state == 't')
        row_set_text(row, COL_STATE, "stopped");
    if (process.inner_pid != process.pid)
        set_known(row, COL_HOST_PID, process.pid);
    set_known(row, COL_CPU_NS, (double)process_cpu_ns(host->pid));
    /* Rates go by this, as the wall clock can be set. */
    set_known(row, COL_MONOTONIC_NS, timestamp_monotonic_ns());
    set_known(row, COL_RSS_BYTES, (double)process.rss_bytes);
    set_known(row, COL_PEAK_RSS_BYTES, (double)process.peak_rss_bytes);
    set_known(row, COL_SWAP_BYTES, (double)process.swap_bytes);
    if (process.anonymous_bytes >= 0)
        set_known(row, COL_PRIVATE_BYTES, (double)(process.anonymous_bytes + process.swap_bytes));
    /* Rounded, it seldom changes, which keeps a recording small. */
    set_known(row, COL_AVAILABLE_BYTES, floor(host_available_bytes() / 0x1p24) * 0x1p24);
    set_known(row, COL_AGE_NS, floor((double)process_age_ns(host->pid) / 1e9) * 1e9);

    struct cgroup_figures cgroup = host_read_cgroup(host);
    set_known(row, COL_MEMORY_BYTES, cgroup.memory_bytes);
    set_known(row, COL_MEMORY_LIMIT_BYTES, cgroup.memory_limit_bytes);
    set_known(row, COL_CPU_LIMIT_PERCENT, cgroup.cpu_limit_percent);
    set_known(row, COL_THROTTLED_NS, cgroup.throttled_ns);
    set_known(row, COL_OOM_KILLS, cgroup.oom_kills);
    set_known(row, COL_MEMORY_PRESSURE_PERCENT, cgroup.memory_pressure_percent);
    return row;
}
