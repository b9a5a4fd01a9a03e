#include "runtime/probe/base/histogram.h"

#include <stdio.h>

static uint32_t part_count(const struct histogram *histogram, size_t bucket, size_t part)
{
    return atomic_load_explicit(&histogram->parts[bucket][part], memory_order_relaxed);
}

static void add_to_part(struct histogram *histogram, size_t bucket, size_t part, uint32_t count)
{
    atomic_fetch_add_explicit(&histogram->parts[bucket][part], count, memory_order_relaxed);
}

void histogram_add(struct histogram *histogram, uint64_t duration_ns)
{
    const uint64_t longest_ns = (UINT64_C(1) << HIST_BUCKETS) - 1;
    uint64_t ns = duration_ns < longest_ns ? duration_ns : longest_ns;
    int bucket = 63 - __builtin_clzll(ns | 1);
    count_add(&histogram->buckets[bucket], 1);
    add_to_part(histogram, bucket, (ns * HIST_PARTS >> bucket) % HIST_PARTS, 1);
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    for (size_t bucket = 0; bucket < HIST_BUCKETS; bucket++) {
        uint64_t count = count_get(&from->buckets[bucket]);
        if (!count)
            continue;
        count_add(&into->buckets[bucket], count);
        for (size_t part = 0; part < HIST_PARTS; part++)
            if (part_count(from, bucket, part))
                add_to_part(into, bucket, part, part_count(from, bucket, part));
    }
}

static void write_parts(const struct histogram *histogram, size_t buckets, const char *key,
                        struct json_writer *out)
{
    char fine_key[32];
    snprintf(fine_key, sizeof fine_key, "%s_fine", key);
    json_begin_array(out, fine_key);
    for (size_t i = 0; i < buckets * HIST_PARTS; i++) {
        uint32_t count = part_count(histogram, i / HIST_PARTS, i % HIST_PARTS);
        if (!count)
            continue;
        json_begin_array(out, NULL);
        json_write_number(out, NULL, i);
        json_write_number(out, NULL, count);
        json_end_array(out);
    }
    json_end_array(out);
}

void histogram_write(const struct histogram *histogram, const char *key, struct json_writer *out)
{
    size_t used = HIST_BUCKETS;
    bool may_have_wrapped = false;
    while (used && !count_get(&histogram->buckets[used - 1]))
        used--;
    json_begin_array(out, key);
    for (size_t i = 0; i < used; i++) {
        uint64_t count = count_get(&histogram->buckets[i]);
        json_write_number(out, NULL, count);
        may_have_wrapped |= count > UINT32_MAX;
    }
    json_end_array(out);
    if (!may_have_wrapped)
        write_parts(histogram, used, key, out);
}
