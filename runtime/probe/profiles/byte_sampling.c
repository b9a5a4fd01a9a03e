#include "runtime/probe/profiles/byte_sampling.h"

#include "runtime/probe/base/count.h"

#define LN_2 0.6931471805599453

/* -ln(bits / 2^64), to five digits, from the series of atanh. */
static double minus_log(uint64_t bits)
{
    int zeros = __builtin_clzll(bits);
    double mantissa = (double)(bits << zeros) / 0x1p63;
    double z = (mantissa - 1) / (mantissa + 1), z2 = z * z;
    return (zeros + 1) * LN_2 - 2 * z * (1 + z2 * (1. / 3 + z2 * (1. / 5 + z2 / 7)));
}

int64_t byte_sampling_gap(uint64_t *random, uint64_t interval_bytes)
{
    uint64_t bits = hash_combine(0, ++*random);
    return (int64_t)(minus_log(bits | 1) * (double)interval_bytes);
}

uint64_t byte_sampling_weight(uint64_t size, uint64_t interval_bytes)
{
    if (!size || !interval_bytes || size / 32 >= interval_bytes)
        return size ? size : interval_bytes;
    /* The chance for a 1,024th of the object, from a series, and then doubled ten times. */
    double x = (double)size / (double)interval_bytes / 1024;
    double chance = x * (1 - x / 2 * (1 - x / 3));
    for (int i = 0; i < 10; i++)
        chance *= 2 - chance;
    return (uint64_t)((double)size / chance + 0.5);
}
