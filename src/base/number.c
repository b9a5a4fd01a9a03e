#include "src/base/number.h"

#include <stdio.h>

struct number_text number_with_commas(double whole)
{
    struct number_text number;
    char digits[24], *out = number.text;
    int count = snprintf(digits, sizeof digits, "%.0f", whole < 1e19 ? whole : 1e19);
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out = '\0';
    return number;
}

size_t number_scale(double *value, double step, size_t most)
{
    size_t steps = 0;
    for (; *value >= 999.5 && steps < most; steps++)
        *value /= step;
    return steps;
}
