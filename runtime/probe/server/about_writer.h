/* Writes what qualifies a table: the agent's notes, the table's own, and its figures' freshness. */
#ifndef PROBE_ABOUT_WRITER_H
#define PROBE_ABOUT_WRITER_H

#include "runtime/probe/server/agent.h"

/* Members of the table's entry in `about`. */
void about_write(const struct agent *agent, enum table_id id, struct json_writer *out);

#endif
