/* What a runtime says of itself as a whole: its settings, its glossary and its gauges. */
#ifndef PROBE_METADATA_H
#define PROBE_METADATA_H

#include <gctop.h>

#include "runtime/probe/counters/freshness.h"

enum { MAX_DEFINITIONS = 64, MAX_GAUGES = 64 };

struct definitions {
    _Atomic size_t count;
    struct definition {
        char name[80], text[MAX_TEXT_BYTES];
    } * all[MAX_DEFINITIONS];
};

struct gctop_gauge {
    struct gctop_field field;
    count_t value, limit;     /* GCTOP_UNKNOWN until they are set */
    const char *_Atomic pane; /* "memory", or NULL for the header alone */
};

/* One thread at a time may add to it, while the server reads. */
struct metadata {
    struct definitions settings, glossary;
    _Atomic size_t gauge_count;
    struct gctop_gauge gauges[MAX_GAUGES];
};

/* Copies both strings. A name that is defined already keeps its first text. */
int metadata_define(struct definitions *definitions, const char *name, const char *text);
gctop_gauge *metadata_add_gauge(struct metadata *metadata, const struct gctop_field *field);
/* A public declaration as a table's column. */
struct column metadata_column(const struct gctop_field *field);
void metadata_write_column(const struct column *column, const char *key_name,
                           struct json_writer *out);
void metadata_write_hello(const struct metadata *metadata, struct json_writer *out);
void metadata_write_gauges(const struct metadata *metadata, const struct figures *figures,
                           struct json_writer *out);
void metadata_free(struct metadata *metadata);

#endif
