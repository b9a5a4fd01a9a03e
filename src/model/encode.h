/* The lines that the monitor writes: polls, and an agent's snapshots with what it adds to them. */
#ifndef MODEL_ENCODE_H
#define MODEL_ENCODE_H

#include "src/model/query.h"

/* The line to send, to be freed. `since` is the last collection seen. `detail` may be NULL. */
char *encode_poll(const struct query *query, const struct selections *selections,
                  const struct row *detail, int64_t since);
/* An agent's line with the time, and with `host` and `memory` unless they are NULL. To be freed. */
char *encode_stamped(const char *line, size_t size, int64_t time_ms, const struct row *host,
                     const struct rows *memory);
/* The hello of a tree's sum, to be freed. `typical` is a member's, or NULL; `pid` may be 0. */
char *encode_tree_hello(const struct schema *typical, const char *name, int pid,
                        const char *instance);
/* What an agent would send for a sample that the monitor has made, to be freed. */
char *encode_snapshot(const struct sample *sample);
/* Gives advice to a sample that was just decoded from encode_stamped, also in its line. */
void encode_advice(struct sample *sample, struct advice_list advice);

#endif
