#include "src/base/timestamp.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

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
