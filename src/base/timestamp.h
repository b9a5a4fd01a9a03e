/* Times as they stand in samples and reports: "2026-01-31T09:15:02.120Z". */
#ifndef BASE_TIMESTAMP_H
#define BASE_TIMESTAMP_H

#include <stdint.h>
#include <time.h>

struct timestamp {
    char text[40];
};

/* What any clock reads; -1 if there is no such clock. */
int64_t timestamp_clock_ns(clockid_t clock);
/* The wall clock, in milliseconds since the epoch; and the monotonic one, in whole milliseconds. */
int64_t timestamp_now_ms(void);
double timestamp_monotonic_ns(void);
/* From milliseconds since the epoch. */
struct timestamp timestamp_of(int64_t time_ms);
/* The time of day alone: "09:15:02Z". */
struct timestamp timestamp_clock(int64_t time_ms);
/* 0 if the text is NULL or no such time. */
int64_t timestamp_parse(const char *text);

#endif
