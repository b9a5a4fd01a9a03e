/* Prometheus's text format, for any number of targets. docs/prometheus.md lists the metrics. */
#ifndef PRINT_PROMETHEUS_H
#define PRINT_PROMETHEUS_H

#include <stdio.h>

#include "src/model/sample.h"

/* How many rows of one table of one target ever get series of their own. */
enum { MAX_EXPORTED_ROWS = 50 };
/* Up to this many, heaps are spaces or pools and are exported one by one; more are processes. */
enum { FEW_HEAPS = 16 };

struct exported {
    const struct sample *sample;
    pid_t pid;
    const char *socket; /* the path that the user named it by, or NULL */
    bool answering;
    /* The rows that have been given series: an object, empty at first, to keep between scrapes. */
    json_t *admitted;
    bool ended; /* it has no figures any more */
};

void prometheus_print(FILE *out, const struct exported *targets, size_t count);

#endif
