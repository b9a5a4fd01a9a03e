/*
 * The samples of the last hour, compressed. When they outgrow their memory, the oldest go, but
 * never those of the last ten minutes: these are thinned out instead, which only makes rates
 * coarser.
 */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include "src/model/sample.h"

enum { HISTORY_BYTES = 16 << 20, TRENDS_A_ROW = 3 };

/* The fields whose course is kept for graphs, for each row of a table. NULL ends them early. */
extern const char *const history_trends[TABLE_COUNT][TRENDS_A_ROW];

/* The course of the whole runtime: the "rows" of these two tables, which have no identity. */
enum { TREND_GC_SHARE, TREND_LONGEST_PAUSE, TREND_GC_RATE };
enum { TREND_HEAP_BYTES, TREND_LOCK_SHARE };
#define TRENDS_OF_GC TABLE_GC
#define TRENDS_OF_SUMS TABLE_HOST

struct history;

struct history *history_new(size_t budget_bytes);
void history_free(struct history *history);
/* Takes a parsed sample that has its rates. `previous` is the one before it, or NULL. */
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
/* A new sample, without and with its rates. */
struct sample *history_unpack(const struct history *history, size_t index);
struct sample *history_sample(const struct history *history, size_t index);
/* Fills `values` with a row's course up to and including `last`; NAN where it is not known. */
void history_trend(const struct history *history, size_t last, enum table_id table,
                   const json_t *row, size_t trend, double *values, size_t count);

#endif
