#include "runtime/native/agent/memory/sampler.h"

#include <errno.h>

#include "runtime/native/agent/memory/allocations.h"
#include "runtime/native/agent/process/exclusions.h"
#include "runtime/native/agent/process/private_memory.h"
#include "runtime/probe/profiles/byte_sampling.h"

enum { IDLE_GAP_BYTES = 128 << 10 };

/* The kernel zeroes it in the child of a fork. */
struct state {
    const struct malloc_listener *_Atomic guest; /* another agent's */
    const struct malloc_listener *_Atomic followed_for;
    struct blocks blocks;
};

THREAD_LOCAL uint64_t sampler_countdown_bytes;
struct blocks *sampler_blocks;

static void *_Atomic mapped_state;
static atomic_bool is_reached;
static THREAD_LOCAL struct {
    uint64_t random;
    uint64_t interval_bytes; /* that the countdown was drawn for; 0 if nobody listened */
    bool in_listener;
} self;

static struct state *make_state(void)
{
    return private_memory_once(&mapped_state, sizeof(struct state));
}

static const struct malloc_listener *find_listener(void)
{
    struct state *state = mapped_state;
    const struct malloc_listener *guest = state ? state->guest : NULL;
    return guest ? guest : allocations_listener();
}

static void forget_blocks(void)
{
    struct state *state = mapped_state;
    if (!state || !__atomic_exchange_n(&sampler_blocks, NULL, __ATOMIC_SEQ_CST))
        return;
    state->followed_for = NULL;
    blocks_clear(&state->blocks);
}

static uint64_t draw_gap(uint64_t interval_bytes)
{
    if (!self.random)
        self.random = (uintptr_t)&self ^ clock_now_ns();
    self.interval_bytes = interval_bytes;
    return byte_sampling_gap(&self.random, interval_bytes);
}

uint64_t sampler_weigh(size_t size)
{
    is_reached = true;
    if (exclusions_checks_memory()) {
        sampler_countdown_bytes = UINT64_MAX;
        return 0;
    }
    uint64_t drawn_for_bytes = self.interval_bytes;
    sampler_countdown_bytes = IDLE_GAP_BYTES;
    self.interval_bytes = 0;
    if (self.in_listener)
        return 0;
    const struct malloc_listener *listener = find_listener();
    uint64_t interval_bytes = listener ? listener->interval_bytes : 0;
    if (!interval_bytes) {
        forget_blocks();
        return 0;
    }
    /* The thread has only now seen the listener, so this is its first allocation to count. */
    if (!drawn_for_bytes) {
        uint64_t gap_bytes = draw_gap(drawn_for_bytes = interval_bytes);
        if (!__builtin_sub_overflow(gap_bytes, size, &sampler_countdown_bytes))
            return 0;
    }
    sampler_countdown_bytes = draw_gap(interval_bytes);
    return byte_sampling_weight(size, drawn_for_bytes);
}

void sampler_freeing(const void *address)
{
    struct state *state = mapped_state;
    struct sample sample = blocks_remove(&state->blocks, address);
    const struct malloc_listener *listener = state->followed_for;
    if (!sample.token || !listener)
        return;
    int saved_errno = errno;
    bool was_in_listener = self.in_listener;
    self.in_listener = true;
    listener->freed(sample.token, (uint64_t)sample.weight * WEIGHT_UNIT_BYTES);
    self.in_listener = was_in_listener;
    errno = saved_errno;
}

static void follow(const struct malloc_listener *listener, const void *address,
                   struct sample sample)
{
    struct state *state = make_state();
    struct sample *place = NULL;
    if (state) {
        /* The block that had this address may have been freed by a call that we do not see. */
        sampler_freeing(address);
        state->followed_for = listener;
        __atomic_store_n(&sampler_blocks, &state->blocks, __ATOMIC_RELEASE);
        place = blocks_add(&state->blocks, address);
    }
    if (place) {
        *place = sample;
        return;
    }
    listener->freed(sample.token, (uint64_t)sample.weight * WEIGHT_UNIT_BYTES);
    allocations_count_unfollowed();
}

void *sampler_allocated(void *address, size_t size, uint64_t weight_bytes)
{
    const struct malloc_listener *listener = find_listener();
    if (!address || !listener)
        return address;
    int saved_errno = errno;
    uint64_t units = (weight_bytes + WEIGHT_UNIT_BYTES / 2) / WEIGHT_UNIT_BYTES;
    struct sample sample = {.weight = units < UINT32_MAX ? units : UINT32_MAX};
    self.in_listener = true;
    sample.token = listener->allocated(size, (uint64_t)sample.weight * WEIGHT_UNIT_BYTES);
    if (sample.token)
        follow(listener, address, sample);
    self.in_listener = false;
    errno = saved_errno;
    return address;
}

bool gctop_native_sample_malloc(const struct malloc_listener *listener)
{
    struct state *state = is_reached && !exclusions_checks_memory() ? make_state() : NULL;
    if (!state)
        return false;
    if (atomic_exchange(&state->guest, listener) != listener)
        forget_blocks();
    return true;
}
