/* A poll, parsed. Its strings point into the line that it was parsed from. */
#ifndef PROBE_REQUEST_H
#define PROBE_REQUEST_H

#include "runtime/probe/counters/table.h"

enum {
    MAX_POLL_BYTES = 64 << 10,
    MAX_SELECTIONS = 32,
    MAX_KEPT = 16,
    DEFAULT_LIMIT = 100,
    MAX_LIMIT = 10000
};

enum grouping { BY_INSTANCE, BY_CLASS, BY_OWNER };

/* The fields that name a row. Those that are NULL match anything. */
struct identity {
    const char *id, *lock_class, *owner;
};

struct selection {
    enum table_id table;
    enum grouping group;
    const char *sort, *per, *filter;
    bool by_growth, ascending;
    size_t limit;
    struct identity within;
    struct identity kept[MAX_KEPT];
    size_t kept_count;
};

struct request {
    bool passive, deep, final;
    uint64_t since, recent_limit;
    enum table_id detail_table; /* TABLE_COUNT for none */
    struct identity detail;
    struct selection selections[MAX_SELECTIONS];
    size_t selection_count;
};

/* What an empty poll asks for. */
void request_init(struct request *request);
/*
 * Overwrites the line as it goes. Returns NULL, or what is wrong with it. `tables` gives the names
 * of the agent's own, and may be NULL. A selection of an unknown table or grouping is left out.
 */
const char *request_parse(struct request *request, char *line,
                          const struct table *const tables[TABLE_RANKED]);
/* Whether rows of this table are asked for. */
bool request_wants(const struct request *request, enum table_id table);

#endif
