/* Calls every function of the release's gctop.h, then waits for its input to close. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/compat/0.1.0/gctop.h"

enum { GUARD = 0x5a5a5a5a };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void count_heaps(int column)
{
    struct {
        gctop_gc gc;
        int guard;
    } run = {.guard = GUARD};
    gctop_heap *heap = gctop_heap_add("1", "nameless");
    gctop_heap_remove(gctop_heap_add("2", "gone"));
    gctop_heap_rename(heap, "cart");
    gctop_heap_set(heap, GCTOP_HEAP_BYTES, 4096);
    gctop_heap_set(heap, GCTOP_USED_BYTES, 2048);
    gctop_heap_set(heap, GCTOP_LIVE_BYTES, 1024);
    gctop_heap_set(heap, GCTOP_LIMIT_BYTES, 8192);
    gctop_heap_count(heap, GCTOP_ALLOCATED_BYTES, 300);
    gctop_heap_count(heap, column, 7);
    gctop_allocated(300);
    gctop_gc_begin(&run.gc, heap, "minor");
    gctop_gc_reason(&run.gc, "full");
    gctop_gc_phase(&run.gc, "marking", GCTOP_MARK, GCTOP_STOPPED);
    gctop_gc_yield(&run.gc);
    gctop_gc_phase(&run.gc, "sweeping", GCTOP_SWEEP, GCTOP_CONCURRENT);
    gctop_gc_end(&run.gc, 100);
    require(run.guard == GUARD);
}

static void count_own_lock(int column)
{
    struct {
        gctop_wait wait;
        int guard;
    } run = {.guard = GUARD};
    gctop_lock *lock = gctop_lock_add("spin", "a", "cart");
    gctop_lock_remove(gctop_lock_add("gone", NULL, NULL));
    gctop_lock_set(lock, column, 2);
    gctop_lock_count(lock, column, 3);
    gctop_lock_taken(lock);
    gctop_lock_refused(lock);
    gctop_wait_begin(&run.wait, lock, "cart.c:7");
    gctop_wait_end(&run.wait);
    require(run.guard == GUARD);
}

static void count_pthread_locks(void)
{
    static gctop_mutex mutex, spare_mutex;
    static gctop_rwlock rwlock, spare_rwlock;
    require(!gctop_mutex_init(&mutex, "mutex", "m", NULL));
    require(!gctop_mutex_lock(&mutex) && !gctop_mutex_unlock(&mutex));
    require(!gctop_mutex_trylock(&mutex) && !gctop_mutex_unlock(&mutex));
    require(!gctop_mutex_init(&spare_mutex, "gone", NULL, NULL));
    require(!gctop_mutex_destroy(&spare_mutex));
    require(!gctop_rwlock_init(&rwlock, "rwlock", "r", NULL));
    require(!gctop_rwlock_rdlock(&rwlock) && !gctop_rwlock_unlock(&rwlock));
    require(!gctop_rwlock_wrlock(&rwlock) && !gctop_rwlock_unlock(&rwlock));
    require(!gctop_rwlock_tryrdlock(&rwlock) && !gctop_rwlock_unlock(&rwlock));
    require(!gctop_rwlock_trywrlock(&rwlock) && !gctop_rwlock_unlock(&rwlock));
    require(!gctop_rwlock_init(&spare_rwlock, "gone", NULL, NULL));
    require(!gctop_rwlock_destroy(&spare_rwlock));
}

int main(void)
{
    /* By position, as a caller may have written them. */
    static const struct gctop_field mail = {"old.mail", "MAIL", "Letters", GCTOP_COUNT, true, 2},
                                    spins = {"old.spins", "SPINS", "Spins", GCTOP_NS, false, 0},
                                    pool = {"old.pool", "POOL", "Pool", GCTOP_BYTES, false, 0};
    gctop_limit(100, 100);
    int heap_column = gctop_heap_column(&mail), lock_column = gctop_lock_column(&spins);
    gctop_gauge *gauge = gctop_gauge_add(&pool);
    require(!gctop_setting("nursery", "4M") && !gctop_explain("full", "No room."));
    gctop_offer_deep("more", "little");
    require(!gctop_serve("old", "1.0", "shop") && !gctop_deep());
    gctop_gauge_set(gauge, 10);
    gctop_gauge_limit(gauge, 20);
    count_heaps(heap_column);
    count_own_lock(lock_column);
    count_pthread_locks();
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {
    }
    gctop_stop();
    return 0;
}
