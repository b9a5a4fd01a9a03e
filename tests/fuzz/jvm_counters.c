/* A JVM's hsperfdata file, through to a snapshot. */
#include <string.h>

#include "runtime/jvm/counters/spaces.h"
#include "runtime/probe/server/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct agent agent;
    static struct collector collector;
    static struct request request;
    struct gc_totals totals = {&agent, &collector};
    struct reporter reporter = {0};
    struct spaces spaces;
    struct json_writer out = {0};
    if (!counters_find(&totals.counters, (const char *)data, size))
        return 0;
    memset(&collector, 0, sizeof collector);
    agent = (struct agent){.name = "fuzz",
                           .collector = &collector,
                           .started_ns = counters_created_ns(&totals.counters)};
    totals.family = counters_family(&totals.counters);
    totals.release = counters_release(&totals.counters);
    gc_totals_init(&totals);
    spaces_init(&spaces, &totals, 0);
    gc_totals_catch_up(&totals);
    gc_totals_show_pause(&totals);
    spaces_refresh(&spaces, NULL);
    request_init(&request);
    report_snapshot(&reporter, &agent, &request, &out);
    report_forget(&reporter);
    json_writer_free(&out);
    metadata_free(&agent.metadata);
    return 0;
}
