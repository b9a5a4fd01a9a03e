#include "src/base/timestamp.h"

#include <stdio.h>
#include <stdlib.h>

#define TO_THE_SECOND "%Y-%m-%dT%H:%M:%S"

struct timestamp timestamp_of(int64_t time_ms)
{
    struct timestamp stamp;
    struct tm parts = {0};
    gmtime_r(&(time_t){time_ms / 1000}, &parts);
    size_t length = strftime(stamp.text, sizeof stamp.text, TO_THE_SECOND, &parts);
    snprintf(stamp.text + length, sizeof stamp.text - length, ".%03dZ", (int)(time_ms % 1000));
    return stamp;
}

struct timestamp timestamp_clock(int64_t time_ms)
{
    struct timestamp stamp;
    struct tm parts = {0};
    gmtime_r(&(time_t){time_ms / 1000}, &parts);
    strftime(stamp.text, sizeof stamp.text, "%H:%M:%SZ", &parts);
    return stamp;
}

int64_t timestamp_parse(const char *text)
{
    struct tm parts = {0};
    const char *rest = text ? strptime(text, TO_THE_SECOND ".", &parts) : NULL;
    return rest ? timegm(&parts) * INT64_C(1000) + strtol(rest, NULL, 10) % 1000 : 0;
}

int64_t timestamp_clock_ns(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? now.tv_sec * INT64_C(1000000000) + now.tv_nsec : -1;
}

static int64_t read_ms(clockid_t clock)
{
    return timestamp_clock_ns(clock) / 1000000;
}

int64_t timestamp_now_ms(void)
{
    return read_ms(CLOCK_REALTIME);
}

double timestamp_monotonic_ns(void)
{
    return 1e6 * (double)read_ms(CLOCK_MONOTONIC);
}
