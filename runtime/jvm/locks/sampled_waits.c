#include "runtime/jvm/locks/sampled_waits.h"

#include "runtime/jvm/locks/instances.h"
#include "runtime/probe/counters/sites.h"

static size_t under_way;

bool sampled_waits_any(void)
{
    return under_way;
}

static void charge(struct thread *thread, uint64_t count, uint64_t wait_ns)
{
    struct instance *instance = thread->sampled_wait.lock;
    count_add(&locks_counts(instance->lock)->collisions, count);
    count_add(&locks_counts(instance->lock)->wait_ns, wait_ns);
    count_raise(&locks_counts(instance->lock)->max_ns,
                thread->sampled_wait.seen_ns - thread->sampled_wait.began_ns);
    if (instance->history && thread->sampled_wait.site)
        lockstat_charge_site(instance->history, thread->sampled_wait.site, count, wait_ns);
    thread->sampled_wait.total_ns += wait_ns;
}

void sampled_waits_begin(struct thread *thread, uint64_t now_ns)
{
    if (!thread->lock_class ||
        !(thread->sampled_wait.lock = instances_hold(thread->lock_hash, thread->lock_class)))
        return;
    thread->sampled_wait.wait_number = thread->wait_number;
    thread->sampled_wait.site = sites_number(thread->site);
    under_way++;
    thread->sampled_wait.began_ns = thread->sampled_wait.seen_ns = now_ns;
    charge(thread, 1, 0);
}

void sampled_waits_continue(struct thread *thread, uint64_t now_ns)
{
    if (!thread->sampled_wait.lock)
        return;
    if (thread->state != BLOCKED || thread->wait_number != thread->sampled_wait.wait_number) {
        sampled_waits_end(thread);
        return;
    }
    uint64_t wait_ns = now_ns - thread->sampled_wait.seen_ns;
    thread->sampled_wait.seen_ns = now_ns;
    if (!thread->sampled_wait.site)
        thread->sampled_wait.site = sites_number(thread->site);
    charge(thread, 0, wait_ns);
}

void sampled_waits_end(struct thread *thread)
{
    struct instance *instance = thread->sampled_wait.lock;
    if (!instance)
        return;
    uint64_t wait_ns = thread->sampled_wait.seen_ns - thread->sampled_wait.began_ns;
    if (instance->history && wait_ns)
        histogram_add(&instance->history->hist, wait_ns);
    instances_release(instance);
    thread->sampled_wait.lock = NULL;
    under_way--;
}

void sampled_waits_add_virtual(const struct thread *thread, uint64_t wait_ns)
{
    struct instance *instance = instances_hold(thread->lock_hash, thread->lock_class);
    if (!instance)
        return;
    count_add(&locks_counts(instance->lock)->wait_ns, wait_ns);
    if (instance->history && thread->site)
        lockstat_charge_site(instance->history, sites_number(thread->site), 0, wait_ns);
    instances_release(instance);
}
