/*
 * Random sampling of allocated bytes. Every byte is equally likely to be picked, so the gaps
 * between picks are exponential, and no rhythm of the program's can line up with them.
 *
 *     if ((countdown -= size) < 0) {
 *         countdown = byte_sampling_gap(&random, interval);
 *         record(byte_sampling_weight(size, interval));
 *     }
 *
 * These are pure arithmetic, safe anywhere, and need no libm.
 */
#ifndef PROBE_BYTE_SAMPLING_H
#define PROBE_BYTE_SAMPLING_H

#include <stdint.h>

/* How many bytes to skip, `interval_bytes` on average. `random` is the state, and any seed. */
int64_t byte_sampling_gap(uint64_t *random, uint64_t interval_bytes);
/* How many allocated bytes a picked object stands for: size / (1 - exp(-size / interval)). */
uint64_t byte_sampling_weight(uint64_t size, uint64_t interval_bytes);

#endif
