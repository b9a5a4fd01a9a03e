/* Writes an agent's hello and its snapshots. */
#ifndef PROBE_REPORT_H
#define PROBE_REPORT_H

#include "runtime/probe/ranking/rank.h"
#include "runtime/probe/server/agent.h"

/* The ranked tables, and then the two groupings of locks. */
enum { VIEW_CLASSES = TABLE_RANKED, VIEW_OWNERS, VIEW_COUNT };

/* What is remembered from one poll to the next. Zeroed memory is a valid start. */
struct reporter {
    struct baselines baselines[VIEW_COUNT];
    struct row_cache caches[TABLE_RANKED];
    struct groups classes, owners;
};

void report_hello(const struct agent *agent, struct json_writer *out);
void report_snapshot(struct reporter *reporter, struct agent *agent, const struct request *request,
                     struct json_writer *out);
void report_error(const char *why, struct json_writer *out);
/* Frees what was remembered. The reporter can be used again. */
void report_forget(struct reporter *reporter);

#endif
