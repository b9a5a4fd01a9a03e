#include "runtime/jvm/agent/unheard.h"

#include "runtime/jvm/agent/instances.h"
#include "runtime/probe/counters/sites.h"

static void charge(struct thread *thread, uint64_t count, uint64_t wait_ns)
{
    struct instance *instance = thread->unheard.lock;
    struct lock_history more = {.sites = {{thread->unheard.site, count, wait_ns}}};
    count_add(&instance->lock->counts.collisions, count);
    count_add(&instance->lock->counts.wait_ns, wait_ns);
    count_raise(&instance->lock->counts.max_ns, thread->unheard.seen_ns - thread->unheard.began_ns);
    if (instance->history)
        lockstat_fold_history(instance->history, &more);
    thread->unheard.total_ns += wait_ns;
}

void unheard_begin(struct thread *thread, uint64_t now_ns)
{
    if (!*thread->lock_class ||
        !(thread->unheard.lock = instances_hold(thread->lock_hash, thread->lock_class)))
        return;
    thread->unheard.wait_number = thread->wait_number;
    thread->unheard.site = thread->site_is_known && *thread->site ? sites_number(thread->site) : 0;
    thread->unheard.began_ns = thread->unheard.seen_ns = now_ns;
    charge(thread, 1, 0);
}

void unheard_continue(struct thread *thread, uint64_t now_ns)
{
    if (!thread->unheard.lock)
        return;
    if (thread->state != BLOCKED || thread->wait_number != thread->unheard.wait_number) {
        unheard_end(thread);
        return;
    }
    uint64_t wait_ns = now_ns - thread->unheard.seen_ns;
    thread->unheard.seen_ns = now_ns;
    charge(thread, 0, wait_ns);
}

void unheard_end(struct thread *thread)
{
    struct instance *instance = thread->unheard.lock;
    if (!instance)
        return;
    uint64_t wait_ns = thread->unheard.seen_ns - thread->unheard.began_ns;
    if (instance->history && wait_ns)
        hist_add(instance->history->hist, wait_ns);
    instances_release(instance);
    thread->unheard.lock = NULL;
}
