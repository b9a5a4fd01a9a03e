/* One target as the screen has it: its history, the moment on show, and its tables. */
#ifndef UI_SCREEN_CORE_WATCH_H
#define UI_SCREEN_CORE_WATCH_H

#include "src/model/baseline.h"
#include "src/model/history.h"
#include "src/model/query.h"
#include "ui/screen/widgets/grid.h"

enum { MAX_GONE_ROWS = 100, MAX_ADVICE_MOMENTS = 256 };

struct watch {
    struct history *history;
    const struct sample *latest, *earlier;
    /* The latest or an earlier one, counted from the baseline if there is one. NULL at first. */
    const struct sample *shown;
    bool paused, from_baseline;
    uint64_t number; /* of the one on show, in the history */
    struct baseline *baseline;
    /* The numbers of the samples in which a rule began to fire, in rising order. */
    uint64_t advice_moments[MAX_ADVICE_MOMENTS];
    size_t advice_moment_count;
    struct rows collections; /* the recent ones of all samples */
    /* Rows that have just died, the oldest first. */
    struct gone_rows {
        struct rows rows;
        int64_t since_ms[MAX_GONE_ROWS];
    } gone[MAX_TABLES];
    struct rows kept[MAX_TABLES]; /* the rows that the agent was asked to keep sending */
    struct grid grids[MAX_TABLES];
};

/* A sample that comes well within `interval_ms` of the latest takes its place. */
void watch_add(struct watch *watch, const struct sample *sample, unsigned interval_ms);
/* Shows a sample of the history and pauses there. */
void watch_show(struct watch *watch, size_t index);
void watch_resume(struct watch *watch);
size_t watch_index(const struct watch *watch);
/* Counts from the sample on show, or from the start again. */
void watch_toggle_baseline(struct watch *watch);

/* The collections up to the moment on show, oldest first: a list to clear. */
struct rows watch_collections(const struct watch *watch);
/* Has the agent keep sending the selected and the top rows, so that their death can be told. */
void watch_keep_rows(struct watch *watch, struct query *query);
/* These fill `values` up to the moment on show, and return how old the first known one is. */
int64_t watch_overall_trend(const struct watch *watch, enum overall_trend trend, double *values,
                            size_t count);
int64_t watch_row_trend(const struct watch *watch, const struct row *row, size_t trend,
                        double *values, size_t count);
/* Forgets the samples, but not the baseline or the selections. */
void watch_forget_history(struct watch *watch);
void watch_clear(struct watch *watch);

#endif
