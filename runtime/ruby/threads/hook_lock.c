#include "runtime/ruby/threads/hook_lock.h"

#include <pthread.h>
#include <string.h>

#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/data_segment.h"

enum { MAX_CANDIDATES = 64, ATTEMPTS = 3 };

struct search {
    pthread_t thread;
    struct data_segment segment;
    /* What such a lock looks like with one reader, and with none. */
    pthread_rwlock_t held, released;
    pthread_rwlock_t *candidates[MAX_CANDIDATES];
    size_t count;
};

static pthread_rwlock_t *hook_lock;

static bool looks_like(const void *memory, const pthread_rwlock_t *lock)
{
    return memcmp(memory, (const char *)lock, sizeof *lock) == 0;
}

static void list_held_locks(uint32_t event, const VALUE *thread, void *data)
{
    (void)event, (void)thread;
    struct search *search = data;
    if (!pthread_equal(search->thread, pthread_self()))
        return;
    search->count = 0;
    uintptr_t first_word, last = search->segment.end - sizeof search->held;
    memcpy(&first_word, &search->held, sizeof first_word);
    for (uintptr_t at = search->segment.start; at <= last; at += sizeof at)
        if (*(uintptr_t *)vm_pointer(at) == first_word &&
            looks_like(vm_pointer(at), &search->held) && search->count < MAX_CANDIDATES)
            search->candidates[search->count++] = vm_pointer(at);
}

static void copy_states(struct search *search)
{
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_wrlock(&lock);
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_rdlock(&lock);
    memcpy(&search->held, &lock, sizeof lock);
    pthread_rwlock_unlock(&lock);
    memcpy(&search->released, &lock, sizeof lock);
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* NULL unless exactly one place looks held inside a hook, and released after it. */
static pthread_rwlock_t *search_once(struct search *search)
{
    pthread_rwlock_t *found = NULL;
    size_t matches = 0;
    void *hook = rb_internal_thread_add_event_hook(list_held_locks, VM_RESUMED, search);
    rb_thread_call_without_gvl2(do_nothing, NULL, NULL, NULL);
    for (size_t i = 0; i < search->count; i++) {
        if (looks_like(search->candidates[i], &search->released)) {
            found = search->candidates[i];
            matches++;
        }
    }
    rb_internal_thread_remove_event_hook(hook);
    return matches == 1 ? found : NULL;
}

void hook_lock_find(void)
{
    struct search search = {.thread = pthread_self(), .segment = data_segment_of_ruby()};
    copy_states(&search);
    for (int i = 0; i < ATTEMPTS && search.segment.end && !hook_lock; i++)
        hook_lock = search_once(&search);
}

void hook_lock_reset(void)
{
    if (hook_lock)
        *hook_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}
