#include "runtime/outside/go/heap_profile.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_BUCKETS = 1 << 17, MAX_HEADER_BYTES = 64, MAX_PROFILE_DEPTH = 1024, BATCH = 256 };
enum { RECORD_BYTES = 16, BUDGET = 400 };
#define BURST_NS (200 * NS_PER_MS)
#define MAX_WEIGHT_BYTES 0x1p50

/* The runtime has one for each stack and size of object, and never frees it. */
struct go_bucket {
    uint64_t record, object_bytes;
    uint32_t stack, site;
    uint64_t allocations, live_bytes; /* as last counted */
};

static bool add_bucket(struct go_heap_profile *profile, uint64_t address, struct bytes header)
{
    const struct go_program *program = profile->stacks->program;
    uint64_t depth = bytes_u64(header, program->layout->bucket_depth), returns[MAX_STACK_DEPTH];
    if (depth > MAX_PROFILE_DEPTH || profile->count == MAX_BUCKETS)
        return false;
    if (profile->count == profile->capacity) {
        size_t capacity = profile->capacity ? 2 * profile->capacity : BATCH;
        struct go_bucket *buckets = reallocarray(profile->buckets, capacity, sizeof *buckets);
        if (!buckets)
            return false;
        profile->buckets = buckets;
        profile->capacity = capacity;
    }
    size_t kept = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    remote_read(program->remote, address + header.size, returns, kept * sizeof *returns);
    profile->buckets[profile->count++] =
        (struct go_bucket){.record = address + header.size + depth * sizeof *returns,
                           .object_bytes = bytes_u64(header, program->layout->bucket_object_bytes),
                           .stack = go_stacks_intern(profile->stacks, returns, kept)};
    return true;
}

/* New buckets join the front of the list. */
static void find_new_buckets(struct go_heap_profile *profile, uint64_t newest)
{
    const struct go_program *program = profile->stacks->program;
    unsigned char copy[MAX_HEADER_BYTES];
    struct bytes header = {.start = copy, .size = program->layout->bucket_bytes};
    /* Brent's way to notice a cycle: an address from each power of two is kept. */
    uint64_t at = newest, kept = 0;
    for (size_t step = 1; at && at != profile->newest_bucket && at != kept; step++) {
        if (header.size > sizeof copy || !remote_read(program->remote, at, copy, header.size) ||
            !add_bucket(profile, at, header))
            break;
        kept = step & (step - 1) ? kept : at;
        at = bytes_u64(header, program->layout->bucket_next);
    }
    profile->newest_bucket = newest;
}

/* An object is sampled with the chance 1 - exp(-size / rate), so each stands for its inverse. */
static uint64_t scale(const struct go_bucket *bucket, uint64_t samples, uint64_t rate)
{
    double size = (double)bucket->object_bytes;
    double bytes =
        (double)samples * (rate > 1 && size > 0 ? size / -expm1(-size / (double)rate) : size);
    return bytes < MAX_WEIGHT_BYTES ? (uint64_t)bytes : 0;
}

static void count_bucket(struct go_heap_profile *profile, struct go_bucket *bucket,
                         struct bytes record, uint64_t rate)
{
    const struct go_layout *layout = profile->stacks->program->layout;
    uint64_t allocations = bytes_u64(record, layout->record_allocations);
    uint64_t frees = bytes_u64(record, layout->record_frees);
    if (allocations < bucket->allocations || frees > allocations)
        return;
    uint64_t more = allocations - bucket->allocations;
    uint64_t live_bytes = scale(bucket, allocations - frees, rate);
    /* A row with nothing live can be given away, so its site is asked for again as it grows. */
    if (more) {
        allocation_table_add_live(&profile->allocations, bucket->site,
                                  -(int64_t)bucket->live_bytes);
        bucket->live_bytes = 0;
        bucket->site = allocation_table_add(&profile->allocations, NULL, bucket->stack,
                                            scale(bucket, more, rate), more);
    }
    if (live_bytes != bucket->live_bytes)
        allocation_table_add_live(&profile->allocations, bucket->site,
                                  (int64_t)live_bytes - (int64_t)bucket->live_bytes);
    bucket->allocations = allocations;
    bucket->live_bytes = live_bytes;
}

static void count_buckets(struct go_heap_profile *profile, uint64_t rate)
{
    for (size_t first = 0; first < profile->count; first += BATCH) {
        unsigned char records[BATCH][RECORD_BYTES];
        struct remote_span spans[BATCH];
        size_t count = profile->count - first < BATCH ? profile->count - first : BATCH;
        for (size_t i = 0; i < count; i++)
            spans[i] = (struct remote_span){.address = profile->buckets[first + i].record,
                                            .into = records[i],
                                            .size = sizeof *records};
        remote_read_many(profile->stacks->program->remote, spans, count);
        for (size_t i = 0; i < count; i++)
            if (spans[i].read)
                count_bucket(profile, &profile->buckets[first + i], BYTES_OF(records[i]), rate);
    }
}

bool go_heap_profile_refresh(struct go_heap_profile *profile)
{
    uint64_t rate, newest, began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    const struct go_field fields[] = {GO_FIELD(GO_PROFILE_RATE, 0, 8, &rate),
                                      GO_FIELD(GO_BUCKETS, 0, 8, &newest)};
    if (cost_budget_wait_ns(&profile->budget, clock_now_ns()) ||
        !go_program_read(profile->stacks->program, fields, LENGTH(fields)))
        return false;
    /* The one bucket that such a program has is from before the rate was cleared. */
    if ((int64_t)rate <= 0) {
        profile->allocations.unavailable =
            "this program keeps no heap profile: import runtime/pprof, and leave MemProfileRate on";
        return false;
    }
    profile->allocations.unavailable = NULL;
    allocation_table_start(&profile->allocations, true);
    find_new_buckets(profile, newest);
    count_buckets(profile, rate);
    cost_budget_spend(&profile->budget, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
    return true;
}

void go_heap_profile_init(struct go_heap_profile *profile, struct go_stacks *stacks)
{
    profile->stacks = stacks;
    profile->budget = (struct cost_budget){.one_part_in = BUDGET, .burst_ns = BURST_NS};
    allocation_table_init(&profile->allocations, stacks->store);
}

void go_heap_profile_free(struct go_heap_profile *profile)
{
    allocation_table_clear(&profile->allocations);
    free(profile->buckets);
}
