/*
 * The samples of the last hour, compressed. When they outgrow their memory, the oldest go, but
 * never those of the last ten minutes: these are thinned out instead, which only makes rates
 * coarser.
 */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include "src/model/sample.h"

enum { HISTORY_BYTES = 16 << 20 };

/* Figures of the whole runtime that are kept for graphs. A table names those of its rows. */
enum overall_trend {
    TREND_GC_SHARE,
    TREND_LONGEST_PAUSE,
    TREND_GC_RATE,
    TREND_HEAP_BYTES,
    TREND_LOCK_SHARE,
    TREND_RSS_BYTES,
    TREND_CPU_SHARE,
    TREND_COUNT
};

struct history;

struct history *history_new(size_t budget_bytes);
void history_free(struct history *history);
/* `previous` is the sample that its rates are taken from, or NULL. */
void history_add(struct history *history, const struct sample *sample,
                 const struct sample *previous);
/* Removes the newest, whose number the next one gets. */
void history_take_back(struct history *history);

/* Samples have rising numbers, with gaps where some have gone. */
size_t history_count(const struct history *history);
uint64_t history_number(const struct history *history, size_t index);
/* The index of that sample, or of the nearest later one. */
size_t history_index(const struct history *history, uint64_t number);
int64_t history_time_ms(const struct history *history, size_t index);
size_t history_bytes(const struct history *history);
/* A sample to release, without and with its rates. */
const struct sample *history_unpack(const struct history *history, size_t index);
const struct sample *history_sample(const struct history *history, size_t index);

/* These fill `values` with a series that ends at the index `last`; NAN where it is not known. */
void history_overall_trend(const struct history *history, size_t last, enum overall_trend trend,
                           double *values, size_t count);
/* `trend` is an index into the `trends` of the row's table. */
void history_row_trend(const struct history *history, size_t last, const struct row *row,
                       size_t trend, double *values, size_t count);

#endif
