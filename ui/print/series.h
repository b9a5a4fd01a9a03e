/* Which figures of a target become Prometheus series, under which labels, and never too many. */
#ifndef PRINT_SERIES_H
#define PRINT_SERIES_H

#include <sys/types.h>

#include "src/base/name_set.h"
#include "src/model/sample.h"

/* How many rows of one table of one target ever get series of their own. */
enum { MAX_EXPORTED_ROWS = 50 };
/* Up to this many, heaps are spaces or pools and are exported one by one; more are processes. */
enum { FEW_HEAPS = 16 };

/* The rows that have been given series, by table. Zeroed at first, and kept between scrapes. */
struct admitted {
    struct name_set rows[MAX_TABLES];
};

struct exported {
    const struct sample *sample;
    pid_t pid;
    const char *socket;  /* the path that the user named it by, or NULL */
    const char *service; /* a name that outlasts the pid, or NULL */
    bool answering;
    bool ended; /* it has no figures any more */
    struct admitted *admitted;
};

/* What a series is of. Those up to SERIES_LOCK_CLASS have a row, and the rest a value. */
enum series_kind {
    SERIES_GC,
    SERIES_HOST,
    SERIES_HEAP_SUMS,
    SERIES_SPACE,
    SERIES_REASON,
    SERIES_PHASE,
    SERIES_LOCK_CLASS,
    SERIES_UP,
    SERIES_INFO,
    SERIES_UPTIME,
    SERIES_DEADLOCKS,
    SERIES_HEAP_COUNT,
    SERIES_ADVICE,
    /* The runtime's own figures. */
    SERIES_BYTES,
    SERIES_BYTES_TOTAL,
    SERIES_NS,
    SERIES_NS_TOTAL,
    SERIES_PERCENT,
    SERIES_COUNT,
    SERIES_COUNT_TOTAL
};

/* Zeroed memory is an empty list. */
struct series_list {
    struct labelled {
        enum series_kind kind;
        char *labels; /* as they stand between the braces */
        const struct row *row;
        double value, limit;
    } * at;
    size_t count;
};

void series_collect(struct series_list *list, const struct exported *target);
void series_list_clear(struct series_list *list);
void admitted_clear(struct admitted *admitted);

#endif
