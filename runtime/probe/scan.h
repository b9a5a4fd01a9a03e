/*
 * Reads JSON in place, one value at a time, with no allocation. A value of another type than the
 * one asked for is passed over. Bad syntax sets `failed`, which ends every loop.
 */
#ifndef PROBE_SCAN_H
#define PROBE_SCAN_H

#include <stdbool.h>
#include <stdint.h>

struct scan {
    char *at;
    int depth;
    bool first, failed;
};

/* Steps into an object ('{') or an array ('['). */
bool scan_enter(struct scan *scan, char bracket);
/* The next key, whose value must then be read or skipped. NULL at the object's end. */
const char *scan_member(struct scan *scan);
bool scan_element(struct scan *scan);
const char *scan_text(struct scan *scan);
uint64_t scan_number(struct scan *scan, uint64_t otherwise);
bool scan_true(struct scan *scan);
void scan_skip(struct scan *scan);
/* Whether all was well formed, with nothing left over. */
bool scan_finished(struct scan *scan);

#endif
