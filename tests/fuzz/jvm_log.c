/* The first byte chooses the collector, and the rest is the JVM's log. */
#include <string.h>

#include "runtime/jvm/gc/gc_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct agent agent;
    static struct collector collector;
    static struct gc_log log;
    struct json_writer out = {0};
    if (!size)
        return 0;
    memset(&agent, 0, sizeof agent);
    memset(&collector, 0, sizeof collector);
    struct gc_totals totals = {&agent, &collector, .family = (data[0] - '0') & 7};
    gc_totals_init(&totals);
    gc_log_init(&log, &totals);
    gc_log_feed(&log, (const char *)data + 1, size - 1);
    gc_log_finish(&log);
    collector_write(&collector, NULL, 0, 0, &out);
    metadata_write_gauges(&agent.metadata, NULL, &out);
    json_writer_free(&out);
    metadata_free(&agent.metadata);
    return 0;
}
