/* One value of a row. */
#ifndef MODEL_CELL_H
#define MODEL_CELL_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FINE_STEPS = 8 };

/*
 * Bucket i counts the durations from 2^i nanoseconds up to twice that. In a fine histogram that
 * range is divided evenly among the buckets from FINE_STEPS * i on.
 */
struct hist {
    bool fine;
    size_t count;
    double buckets[];
};

/* The innermost frame first. */
struct stack {
    size_t depth;
    const char *frames[];
};

/* Zeroed memory is an unknown value. A cell owns what it points to. */
struct cell {
    enum {
        CELL_UNKNOWN,
        CELL_INTEGER,
        CELL_REAL,
        CELL_FLAG,
        CELL_TEXT,
        CELL_HIST,
        CELL_STACK
    } type;
    union {
        int64_t integer; /* a counter of nanoseconds outgrows a double in 104 days */
        double real;
        bool flag;
        char *text;
        struct hist *hist;
        struct stack *stack;
    };
};

/* To three decimals. What is not finite is unknown. */
struct cell cell_of_number(double number);
/* NULL is unknown. */
struct cell cell_of_text(const char *text);
/* With so many buckets, all 0. */
struct cell cell_of_hist(size_t count);
struct cell cell_of_stack(const char *const *frames, size_t depth);
struct cell cell_copy(struct cell cell);
void cell_free(struct cell cell);

/* NAN unless it is a number. */
double cell_number(struct cell cell);
/* a + sign * b: exact for integers, and bucket by bucket for histograms. Unknown counts as 0. */
struct cell cell_add(struct cell a, struct cell b, int sign);
/* Whether the number, or any bucket, is below 0. */
bool cell_is_negative(struct cell cell);

/* These take NULL as an empty histogram. */
double hist_bucket(const struct hist *hist, size_t index);
double hist_total(const struct hist *hist);
/* The upper edge of the bucket in which this share (0.99) is reached, or if fine its middle. */
double hist_percentile_ns(const struct hist *hist, double share);

#endif
