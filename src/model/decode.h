/* From a line that an agent sent to JSON whose shape the rest of the monitor can rely on. */
#ifndef MODEL_DECODE_H
#define MODEL_DECODE_H

#include "src/model/schema.h"

enum { MAX_LINE_BYTES = 16 << 20, MAX_ROWS = 50000 };

/* The JSON object on a line, or NULL. Problems read on from the agent's name: "sent ...". */
json_t *decode_line(const char *line, size_t size, struct problem *problem);
/* Checks the type of each field that the schema knows, and drops those that are null. */
bool decode_snapshot(const struct schema *schema, json_t *snapshot, struct problem *problem);

#endif
