#include "runtime/jvm/attach/perfdata.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/probe/base/count.h"

/* The most that -XX:PerfDataMemorySize allows. */
enum { MAX_BYTES = 2 << 20 };

bool perfdata_open(struct perfdata *perfdata, const struct process *process)
{
    static _Alignas(int64_t) char copy[MAX_BYTES];
    int fd = process_open_counters(process);
    ssize_t size = fd < 0 ? -1 : pread(fd, copy, sizeof copy, 0);
    if (size > 0 && counters_are_ready(copy, size)) {
        *perfdata = (struct perfdata){.fd = fd, .copy = copy, .size = size};
        return counters_find(&perfdata->counters, copy, size);
    }
    if (fd >= 0)
        close(fd);
    return false;
}

void perfdata_refresh(struct perfdata *perfdata)
{
    /* If it cannot be read, the last figures stand. */
    if (perfdata->copy && pread(perfdata->fd, perfdata->copy, perfdata->size, 0) < 0)
        return;
}

bool perfdata_shows_pause(const struct perfdata *perfdata)
{
    return counters_running(&perfdata->counters) >= 0 &&
           counters_family(&perfdata->counters) != SHENANDOAH;
}
