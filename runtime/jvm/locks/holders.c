#include "runtime/jvm/locks/holders.h"

#include <stdlib.h>

#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/locks/owners.h"
#include "runtime/jvm/locks/sampled_waits.h"
#include "runtime/jvm/stacks/frames.h"
#include "runtime/jvm/stacks/stack_reader.h"
#include "runtime/jvm/threads/carriers.h"
#include "runtime/jvm/threads/thread_table.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/probe/profiles/holder_table.h"

/* A sample that the budget has put off for longer stands for no more than this. */
#define LONGEST_GAP_NS (2 * NS_PER_S)

enum { MAX_CONTENDED = 64, LOCKS_AT_ONCE = 8 };

struct contended_locks {
    size_t count;
    struct contended {
        struct waited_lock lock;
        const char *class_name;
        uint64_t wait_ns;
    } all[MAX_CONTENDED];
    uint64_t elapsed_ns;
};

static struct holder_table holders;
static uint64_t sampled_ns;

const struct table *holders_init(void)
{
    holder_table_init(&holders, frames_store());
    return &holders.table;
}

static void add_waiter(void *context, const struct instance *instance, uint64_t thread_id)
{
    struct contended_locks *locks = context;
    struct contended *at = locks->all;
    while (at < locks->all + locks->count && at->lock.hash != instance->hash)
        at++;
    if (at == locks->all + MAX_CONTENDED)
        return;
    if (at == locks->all + locks->count)
        locks->all[locks->count++] = (struct contended){.lock = {.hash = instance->hash},
                                                        .class_name = instance->class_name};
    at->lock.waiter_id = thread_id ? thread_id : at->lock.waiter_id;
    at->wait_ns += locks->elapsed_ns;
}

static int most_waited_first(const void *a, const void *b)
{
    uint64_t first = ((const struct contended *)a)->wait_ns,
             second = ((const struct contended *)b)->wait_ns;
    return (first < second) - (first > second);
}

static struct stack_request request_for(struct thread_list *list, JNIEnv *jni, jobject owner)
{
    /* On JDK 21 a monitor belongs to the carrier of the virtual thread that took it. */
    jobject mounted = carriers_is_one(jni, owner) ? carriers_mounted(jni, owner) : NULL;
    bool is_listed = thread_list_find(list, java_thread_id(jni, owner));
    return (struct stack_request){.thread = mounted ? mounted : owner,
                                  .is_virtual =
                                      mounted || (hotspot_has_virtual_threads() && !is_listed)};
}

static void charge(JNIEnv *jni, const struct contended *contended,
                   const struct stack_request *request)
{
    char id[LOCK_ID_BYTES], name[THREAD_NAME_BYTES];
    java_thread_name(jni, request->thread, name, sizeof name);
    holder_table_charge(
        &holders, &(struct holder_charge){.lock_class = contended->class_name,
                                          .lock_id = thread_table_lock_id(contended->lock.hash, id),
                                          .thread = *name ? name : NULL,
                                          .stack = request->stack,
                                          .caused_wait_ns = contended->wait_ns});
}

/* A stack counts only if its thread held the lock both before and after it was read. */
static void sample_owners(struct thread_list *list, JNIEnv *jni, const struct contended *locks,
                          size_t count)
{
    struct stack_request requests[LOCKS_AT_ONCE];
    const struct contended *held[LOCKS_AT_ONCE];
    jobject owners[LOCKS_AT_ONCE];
    size_t found = 0;
    if (!java_enter(jni, 16 * LOCKS_AT_ONCE))
        return;
    for (size_t i = 0; i < count && i < LOCKS_AT_ONCE; i++) {
        if (!(owners[found] = owners_find(list, jni, &locks[i].lock)))
            continue;
        held[found] = &locks[i];
        requests[found] = request_for(list, jni, owners[found]);
        found++;
    }
    stack_reader_read(jni, FOR_HOLDERS, requests, found);
    for (size_t i = 0; i < found; i++)
        if (requests[i].stack &&
            (*jni)->IsSameObject(jni, owners[i], owners_find(list, jni, &held[i]->lock)))
            charge(jni, held[i], &requests[i]);
    java_leave(jni);
}

void holders_sample(struct thread_list *list, JNIEnv *jni)
{
    if (stack_reader_wait_ns(FOR_HOLDERS))
        return;
    uint64_t now_ns = clock_now_ns(), elapsed_ns = sampled_ns ? now_ns - sampled_ns : 0;
    sampled_ns = now_ns;
    if (!elapsed_ns || !(lock_waits_any() || sampled_waits_any()))
        return;
    struct contended_locks locks = {.elapsed_ns =
                                        elapsed_ns < LONGEST_GAP_NS ? elapsed_ns : LONGEST_GAP_NS};
    lock_waits_each(add_waiter, &locks);
    if (sampled_waits_any())
        EACH_THREAD(list, thread)
    if (thread->sampled_wait.lock)
        add_waiter(&locks, thread->sampled_wait.lock, thread->id);
    qsort(locks.all, locks.count, sizeof *locks.all, most_waited_first);
    sample_owners(list, jni, locks.all, locks.count);
}

void holders_sample_virtual(struct thread_list *list, JNIEnv *jni, const struct virtual_wait *wait,
                            uint64_t wait_ns)
{
    struct contended lock = {
        .lock = {.hash = wait->member.lock_hash, .synchronizer = wait->blocker},
        .class_name = wait->member.lock_class,
        .wait_ns = wait_ns};
    sample_owners(list, jni, &lock, 1);
}

void holders_rest(void)
{
    sampled_ns = 0;
}
