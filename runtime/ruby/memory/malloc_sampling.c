#include "runtime/ruby/memory/malloc_sampling.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "runtime/common/malloc_sampler.h"
#include "runtime/ruby/memory/allocation_sites.h"

enum { LEAST_INTERVAL_BYTES = 32 << 10, MOST_INTERVAL_BYTES = 64 << 20 };

static uint32_t on_allocated(size_t size, uint64_t weight_bytes);
static void on_freed(uint32_t site, uint64_t weight_bytes);

static bool (*listen_to_malloc)(const struct malloc_listener *listener);
static struct malloc_listener listener = {
    .interval_bytes = LEAST_INTERVAL_BYTES, .allocated = on_allocated, .freed = on_freed};
static struct sampling_interval interval = {
    .value = &listener.interval_bytes, .least = LEAST_INTERVAL_BYTES, .most = MOST_INTERVAL_BYTES};
/* These two may call malloc while they hold the lock of the tables. */
static _Atomic pthread_t server_thread, forking_thread;

static bool may_hold_tables(void)
{
    return pthread_equal(server_thread, pthread_self()) ||
           pthread_equal(forking_thread, pthread_self());
}

static uint32_t on_allocated(size_t size, uint64_t weight_bytes)
{
    (void)size;
    if (may_hold_tables())
        return 0;
    int saved_errno = errno;
    uint32_t site = allocation_sites_add(&interval, "malloc", weight_bytes, clock_now_ns());
    allocation_table_add_live(&allocations, site, (int64_t)weight_bytes);
    errno = saved_errno;
    return site;
}

static void on_freed(uint32_t site, uint64_t weight_bytes)
{
    if (!may_hold_tables())
        allocation_table_add_live(&allocations, site, -(int64_t)weight_bytes);
}

static void before_fork(void)
{
    forking_thread = pthread_self();
}

static void after_fork(void)
{
    forking_thread = 0;
}

void malloc_sampling_init(void)
{
    listen_to_malloc = dlsym(RTLD_DEFAULT, MALLOC_SAMPLER_ENTRY);
    pthread_atfork(before_fork, after_fork, after_fork);
}

bool malloc_sampling_run(bool on)
{
    return listen_to_malloc && listen_to_malloc(on ? &listener : NULL) && on;
}

void malloc_sampling_adapt(void)
{
    server_thread = pthread_self();
    allocation_sites_adapt(&interval);
}
