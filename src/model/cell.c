#include "src/model/cell.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

struct cell cell_of_number(double number)
{
    double rounded = round(number * 1000) / 1000;
    if (!isfinite(rounded))
        return (struct cell){0};
    if (rounded == floor(rounded) && fabs(rounded) < 9e18)
        return (struct cell){.type = CELL_INTEGER, .integer = (int64_t)rounded};
    return (struct cell){.type = CELL_REAL, .real = rounded};
}

struct cell cell_of_text(const char *text)
{
    return text ? (struct cell){.type = CELL_TEXT, .text = must(strdup(text))} : (struct cell){0};
}

struct cell cell_of_hist(size_t count)
{
    struct hist *hist = must(calloc(1, sizeof *hist + count * sizeof *hist->buckets));
    hist->count = count;
    return (struct cell){.type = CELL_HIST, .hist = hist};
}

/* One allocation: the pointers, and then the texts. */
struct cell cell_of_stack(const char *const *frames, size_t depth)
{
    size_t size = sizeof(struct stack) + depth * sizeof *frames;
    for (size_t i = 0; i < depth; i++)
        size += strlen(frames[i]) + 1;
    struct stack *stack = must(malloc(size));
    char *text = (char *)&stack->frames[depth];
    stack->depth = depth;
    for (size_t i = 0; i < depth; i++) {
        stack->frames[i] = text;
        text = stpcpy(text, frames[i]) + 1;
    }
    return (struct cell){.type = CELL_STACK, .stack = stack};
}

struct cell cell_copy(struct cell cell)
{
    switch (cell.type) {
    case CELL_TEXT:
        return cell_of_text(cell.text);
    case CELL_HIST:
        return cell_add(cell, (struct cell){0}, 1);
    case CELL_STACK:
        return cell_of_stack(cell.stack->frames, cell.stack->depth);
    default:
        return cell;
    }
}

void cell_free(struct cell cell)
{
    if (cell.type == CELL_TEXT)
        free(cell.text);
    else if (cell.type == CELL_HIST)
        free(cell.hist);
    else if (cell.type == CELL_STACK)
        free(cell.stack);
}

double cell_number(struct cell cell)
{
    return cell.type == CELL_INTEGER ? (double)cell.integer
           : cell.type == CELL_REAL  ? cell.real
                                     : NAN;
}

static struct cell add_hists(const struct hist *a, const struct hist *b, int sign)
{
    size_t a_count = a ? a->count : 0, b_count = b ? b->count : 0;
    struct cell sum = cell_of_hist(a_count > b_count ? a_count : b_count);
    sum.hist->fine = (a && a->fine) || (b && b->fine);
    for (size_t i = 0; i < sum.hist->count; i++)
        sum.hist->buckets[i] = hist_bucket(a, i) + sign * hist_bucket(b, i);
    return sum;
}

static double number_or_zero(struct cell cell)
{
    return isnan(cell_number(cell)) ? 0 : cell_number(cell);
}

struct cell cell_add(struct cell a, struct cell b, int sign)
{
    if (a.type == CELL_HIST || b.type == CELL_HIST)
        return add_hists(a.type == CELL_HIST ? a.hist : NULL, b.type == CELL_HIST ? b.hist : NULL,
                         sign);
    int64_t x = a.type == CELL_INTEGER ? a.integer : 0, y = b.type == CELL_INTEGER ? b.integer : 0;
    int64_t sum;
    if (a.type != CELL_REAL && b.type != CELL_REAL &&
        !(sign < 0 ? __builtin_sub_overflow(x, y, &sum) : __builtin_add_overflow(x, y, &sum)))
        return (struct cell){.type = CELL_INTEGER, .integer = sum};
    double real = number_or_zero(a) + sign * number_or_zero(b);
    return isfinite(real) ? (struct cell){.type = CELL_REAL, .real = real} : (struct cell){0};
}

bool cell_is_negative(struct cell cell)
{
    for (size_t i = 0; cell.type == CELL_HIST && i < cell.hist->count; i++)
        if (cell.hist->buckets[i] < 0)
            return true;
    return cell_number(cell) < 0;
}

double hist_bucket(const struct hist *hist, size_t index)
{
    return hist && index < hist->count ? hist->buckets[index] : 0;
}

double hist_total(const struct hist *hist)
{
    double total = 0;
    for (size_t i = 0; hist && i < hist->count; i++)
        total += hist->buckets[i];
    return total;
}

double hist_percentile_ns(const struct hist *hist, double share)
{
    double total = hist_total(hist), below = 0;
    for (size_t i = 0; total > 0 && i < hist->count; i++) {
        below += hist->buckets[i];
        if (below >= total * share)
            return hist->fine ? ldexp(1 + ((double)(i % FINE_STEPS) + 0.5) / FINE_STEPS,
                                      (int)(i / FINE_STEPS))
                              : ldexp(2, (int)i);
    }
    return NAN;
}
