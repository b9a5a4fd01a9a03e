#include "src/base/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"
#include "src/base/process.h"

/* The number after `label` at the start of a line of the text, or -1. */
static int64_t find_figure(const char *text, const char *label)
{
    for (const char *at = text; (at = strstr(at, label)); at++) {
        if (at != text && at[-1] != '\n')
            continue;
        char *end;
        int64_t figure = strtoll(at + strlen(label), &end, 10);
        return end > at + strlen(label) ? figure : -1;
    }
    return -1;
}

/* Each figure has one name under cgroup v2 and another under v1. */
static double read_figure(const char *group, const char *file, const char *label)
{
    char text[8192];
    procfs_read(text, sizeof text, "%s/%s", group, file);
    int64_t figure = find_figure(text, label);
    /* "No limit" is "max", -1 or nearly 2^63. */
    return figure < 0 || figure > INT64_C(1) << 60 ? NAN : (double)figure;
}

static double memory_limit(const char *group)
{
    return fmin(read_figure(group, "memory.max", ""),
                read_figure(group, "memory.limit_in_bytes", ""));
}

static double cpu_limit(const char *group)
{
    char text[64], *end;
    if (procfs_read(text, sizeof text, "%s/cpu.max", group) == 0)
        return 100 * read_figure(group, "cpu.cfs_quota_us", "") /
               read_figure(group, "cpu.cfs_period_us", "");
    double quota = strtod(text, &end);
    return end > text ? 100 * quota / strtod(end, NULL) : NAN;
}

static double oom_kills(const char *group)
{
    double kills = read_figure(group, "memory.events", "oom_kill ");
    return isnan(kills) ? read_figure(group, "memory.oom_control", "oom_kill ") : kills;
}

static double memory_pressure(const char *group)
{
    static const char label[] = "some avg10=";
    char text[256];
    procfs_read(text, sizeof text, "%s/memory.pressure", group);
    return strncmp(text, label, strlen(label)) == 0 ? strtod(text + strlen(label), NULL) : NAN;
}

/* Notes the group in `found`, if that is still NULL and the group has the figure. */
static void note_if_counted(char **found, double (*figure)(const char *), const char *group)
{
    if (!*found && !isnan(figure(group)))
        *found = must(strdup(group));
}

/* A limit may be set on any group above the process's own. NULL if there is none. */
static char *find_tightest(double (*limit)(const char *), const char *mount, const char *path)
{
    char *group = must_format("%s%s", mount, path), *tightest = NULL;
    double least = INFINITY;
    for (char *slash = strchr(group, '\0'); slash; slash = strrchr(group + strlen(mount), '/')) {
        *slash = '\0';
        if (limit(group) < least) {
            least = limit(group);
            free(tightest);
            tightest = must(strdup(group));
        }
    }
    free(group);
    return tightest;
}

void host_find_limits(struct host *host, const char *cgroup_root, const char *membership)
{
    char *copy = must(strdup(membership)), *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        char *mount = must_format("%s/%s", cgroup_root, controllers);
        char *listed = must_format(",%s,", controllers);
        if (!host->memory_group && (!*controllers || strstr(listed, ",memory,")))
            host->memory_group = find_tightest(memory_limit, mount, line);
        if (!host->cpu_group && (!*controllers || strstr(listed, ",cpu,")))
            host->cpu_group = find_tightest(cpu_limit, mount, line);
        char *own = must_format("%s%s", mount, line);
        if (!*controllers || strstr(listed, ",memory,")) {
            note_if_counted(&host->events_group, oom_kills,
                            host->memory_group ? host->memory_group : own);
            note_if_counted(&host->pressure_group, memory_pressure,
                            host->memory_group ? host->memory_group : own);
        }
        free(own);
        free(listed);
        free(mount);
    }
    free(copy);
}

void host_open(struct host *host, pid_t pid)
{
    char membership[4096];
    host_close(host);
    host->pid = pid;
    if (procfs_read(membership, sizeof membership, "/proc/%d/cgroup", pid) > 0)
        host_find_limits(host, "/sys/fs/cgroup", membership);
}

struct cgroup_figures host_read_cgroup(const struct host *host)
{
    struct cgroup_figures figures = {
        .memory_bytes = NAN,
        .memory_limit_bytes = NAN,
        .cpu_limit_percent = NAN,
        .throttled_ns = NAN,
        .oom_kills = host->events_group ? oom_kills(host->events_group) : NAN,
        .memory_pressure_percent =
            host->pressure_group ? memory_pressure(host->pressure_group) : NAN};
    const char *group = host->memory_group;
    if (group) {
        /* The kernel drops inactive file cache before it kills anything. */
        double used = read_figure(group, "memory.current", "");
        figures.memory_bytes = isnan(used)
                                   ? read_figure(group, "memory.usage_in_bytes", "") -
                                         read_figure(group, "memory.stat", "total_inactive_file ")
                                   : used - read_figure(group, "memory.stat", "inactive_file ");
        figures.memory_limit_bytes = memory_limit(group);
    }
    if ((group = host->cpu_group)) {
        figures.cpu_limit_percent = cpu_limit(group);
        figures.throttled_ns = fmin(1000 * read_figure(group, "cpu.stat", "throttled_usec "),
                                    read_figure(group, "cpu.stat", "throttled_time "));
    }
    return figures;
}

double host_available_bytes(void)
{
    return 1024 * read_figure("/proc", "meminfo", "MemAvailable:");
}

void host_close(struct host *host)
{
    free(host->memory_group);
    free(host->cpu_group);
    free(host->events_group);
    free(host->pressure_group);
    memset(host, 0, sizeof *host);
}
