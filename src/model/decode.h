/* The way in for JSON: an agent's lines become a schema and samples. */
#ifndef MODEL_DECODE_H
#define MODEL_DECODE_H

#include "src/base/problem.h"
#include "src/model/limits.h"
#include "src/model/sample.h"

/* These return NULL on a problem, which reads on from the agent's name: "sent ...". */
struct schema *decode_hello(const char *line, size_t size, struct problem *problem);
/* Takes a stamped line. The rates are since `previous`, which may be NULL. */
struct sample *decode_sample(const struct schema *schema, const char *line, size_t size,
                             const struct sample *previous, struct problem *problem);

#endif
