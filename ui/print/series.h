/* Which rows of a target become Prometheus series, under which labels, and never too many. */
#ifndef PRINT_SERIES_H
#define PRINT_SERIES_H

#include "ui/print/prometheus.h"

/*
 * A new object: the target's "labels", and arrays of rows, each row with any "labels" of its own.
 * The runtime's own figures are under their unit's name, with a "value" and "limit" or a "total".
 */
json_t *series_collect(const struct exported *target);

#endif
