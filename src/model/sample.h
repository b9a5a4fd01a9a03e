/*
 * One snapshot, with the time and the host's figures that the monitor adds. It stays JSON all the
 * way to the printers, and derived figures become further fields of its rows.
 */
#ifndef MODEL_SAMPLE_H
#define MODEL_SAMPLE_H

#include <stdint.h>

#include "src/model/rows.h"
#include "src/model/schema.h"

struct sample {
    int references;
    struct schema *schema;
    json_t *data;
    int64_t time_ms; /* since the epoch */
    /* What it was parsed from, which is what history and recordings keep. NULL for a copy. */
    char *line;
    size_t line_size;
};

/* Adds `time`, `host` (which may be NULL) and no advice to an agent's line. The caller frees it. */
char *sample_stamp(const char *line, size_t size, int64_t time_ms, const json_t *host);
/* Parses a stamped line, groups its locks and derives what one sample can tell. NULL on a problem.
 */
struct sample *sample_parse(struct schema *schema, const char *line, size_t size,
                            struct problem *problem);
/* Gives it advice, which it takes over, in `data` and in `line`. For one fresh from sample_stamp.
 */
void sample_advise(struct sample *sample, json_t *advice);
/* The milliseconds of a sample's "time", or 0. */
int64_t sample_parse_time_ms(const char *text);
struct sample *sample_copy(const struct sample *sample);
struct sample *sample_retain(struct sample *sample);
void sample_release(struct sample *sample);

/* An array of rows, or the one object of `gc` and `host`. NULL if it was not sent. */
json_t *sample_table(const struct sample *sample, enum table_id table);
/* "About a table" in gctop-protocol(7), or NULL. Notes and clocks are under a table's family. */
json_t *sample_about(const struct sample *sample, enum table_id table);
/* A field's sum over the whole population; also of a rate, such as "wait_ns_per_s". */
double sample_sum(const struct sample *sample, enum table_id table, const char *key);
/* How many rows there are in all, sent or not. */
double sample_population(const struct sample *sample, enum table_id table);
/* Whether every row of the table is here. */
bool sample_is_whole(const struct sample *sample, enum table_id table);
/* For how long a field has been counted. NAN if the agent has no clock. */
double sample_counted_ns(const struct sample *sample, enum table_id table, const char *key);
/* Nanoseconds a second in the collector, or failing that stopped by it. */
double sample_gc_share(const struct sample *sample);
const char *sample_name(const struct sample *sample);
bool sample_is_final(const struct sample *sample);
/* Whether a table needs deep probes, and they are off. */
bool sample_lacks_deep(const struct sample *sample, enum table_id table);

#endif
