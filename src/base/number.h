/* Small helpers for numbers, and what the figures of a table and of a sentence share. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stddef.h>

struct number_text {
    char text[32];
};

/* "1,020,304", for a whole number from 0 to 10^19. */
struct number_text number_with_commas(double whole);
/* Divides by `step` until three digits are enough, `most` times at most. Returns how often. */
size_t number_scale(double *value, double step, size_t most);

static inline int min(int a, int b)
{
    return a < b ? a : b;
}

static inline int max(int a, int b)
{
    return a > b ? a : b;
}

#endif
