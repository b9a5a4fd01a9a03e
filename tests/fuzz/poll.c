/* Any line as a poll, and the answer to it from a few heaps and locks. */
#include <stdlib.h>
#include <string.h>

#include "runtime/probe/api/probe.h"
#include "runtime/probe/server/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void populate(void)
{
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        gctop_wait wait;
        gctop_heap_set(gctop_heap_add(names[i], names[i / 2]), GCTOP_HEAP_BYTES, i);
        gctop_wait_begin(&wait, gctop_lock_add(names[i / 2], names[i], i ? names[i % 2] : NULL),
                         names[i]);
        gctop_wait_end(&wait);
    }
    probe_agent()->name = "fuzz";
    probe_agent()->tables[TABLE_THREADS] = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct reporter reporter;
    struct request request;
    struct json_writer out = {0};
    char *line = strndup((const char *)data, size);
    if (!probe_agent()->name)
        populate();
    if (!request_parse(&request, line, NULL)) {
        report_snapshot(&reporter, probe_agent(), &request, &out);
        if (out.failed || memchr(out.data, '\n', out.size) != out.data + out.size - 1)
            abort();
    }
    json_writer_free(&out);
    free(line);
    return 0;
}
