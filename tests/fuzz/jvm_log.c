/* The first byte chooses the collector, and the rest is the JVM's log. */
#include <string.h>

#include "runtime/jvm/agent/gclog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct agent agent;
    static struct collector collector;
    static struct gclog log;
    struct json_writer out = {0};
    if (!size)
        return 0;
    memset(&agent, 0, sizeof agent);
    memset(&collector, 0, sizeof collector);
    struct ledger ledger = {&agent, &collector, .family = (data[0] - '0') & 7};
    ledger_init(&ledger);
    gclog_init(&log, &ledger);
    gclog_feed(&log, (const char *)data + 1, size - 1);
    gclog_finish(&log);
    collector_write(&collector, 0, 0, &out);
    metadata_write_gauges(&agent.metadata, &out);
    json_writer_free(&out);
    metadata_free(&agent.metadata);
    return 0;
}
