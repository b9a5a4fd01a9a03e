/* A JVM's hsperfdata file, through to a snapshot. */
#include <string.h>

#include "runtime/jvm/spaces.h"
#include "runtime/probe/server/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct agent agent;
    static struct collector collector;
    static struct request request;
    struct ledger ledger = {&agent, &collector};
    struct reporter reporter = {0};
    struct spaces spaces;
    struct json_writer out = {0};
    if (!counters_find(&ledger.counters, (const char *)data, size))
        return 0;
    memset(&collector, 0, sizeof collector);
    agent = (struct agent){.name = "fuzz",
                           .collector = &collector,
                           .started_ns = counters_created_ns(&ledger.counters)};
    ledger.family = counters_family(&ledger.counters);
    ledger.release = counters_release(&ledger.counters);
    ledger_init(&ledger);
    spaces_init(&spaces, &ledger, 0);
    ledger_catch_up(&ledger);
    ledger_show_pause(&ledger);
    spaces_refresh(&spaces, NULL);
    request_init(&request);
    report_snapshot(&reporter, &agent, &request, &out);
    report_forget(&reporter);
    json_writer_free(&out);
    metadata_free(&agent.metadata);
    return 0;
}
