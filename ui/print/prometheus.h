/* Prometheus's text format, for any number of targets. docs/prometheus.md lists the metrics. */
#ifndef PRINT_PROMETHEUS_H
#define PRINT_PROMETHEUS_H

#include <stdio.h>

#include "ui/print/series.h"

void prometheus_print(FILE *out, const struct exported *targets, size_t count);

#endif
