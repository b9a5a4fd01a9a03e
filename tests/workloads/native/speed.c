/*
 * speed SCENE N prints one figure, for pthread mutexes or, in the build that has it, for
 * libgctop's.
 *
 *   alone N     the best ns for an uncontended lock and unlock, going round N locks
 *   shared N    rounds a microsecond of two threads, each doing N steps of work between locks
 *   allocate N  the ns of CPU for a malloc and free, over N of them after a line of input
 */
#include "tests/workloads/native/common.h"

#ifdef WITH_LIBGCTOP
#include <gctop.h>
typedef gctop_mutex lock_t;
#define INIT(lock) gctop_mutex_init(lock, "bench", NULL, NULL)
#define LOCK gctop_mutex_lock
#define UNLOCK gctop_mutex_unlock
#else
typedef pthread_mutex_t lock_t;
#define INIT(lock) pthread_mutex_init(lock, NULL)
#define LOCK pthread_mutex_lock
#define UNLOCK pthread_mutex_unlock
#endif

enum { BATCH = 200000, BATCHES = 40, SHARED_ROUNDS = 500000 };

static lock_t *locks;

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void make_locks(long count)
{
    locks = calloc(count > 0 ? count : 1, sizeof *locks);
    for (long i = 0; i < count; i++)
        INIT(&locks[i]);
}

static void alone(void)
{
    /* With one thread glibc skips the atomic instructions, and no lock is ever contended. */
    spawn(idle, NULL);
    make_locks(amount);
    uint64_t best_ns = UINT64_MAX;
    lock_t *lock = locks, *end = locks + amount;
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t began_ns = now_ns();
        for (int i = 0; i < BATCH; i++, lock = lock + 1 < end ? lock + 1 : locks) {
            LOCK(lock);
            UNLOCK(lock);
        }
        uint64_t took_ns = now_ns() - began_ns;
        best_ns = took_ns < best_ns ? took_ns : best_ns;
    }
    SAY("%.3f", (double)best_ns / BATCH);
    exit(0);
}

static void *work_and_lock(void *unused)
{
    static uint64_t total;
    uint64_t state = 1;
    for (int round = 0; round < SHARED_ROUNDS; round++) {
        for (long step = 0; step < amount; step++)
            state = state * 6364136223846793005u + (state >> 33);
        LOCK(locks);
        total += state;
        UNLOCK(locks);
    }
    return total ? unused : &total;
}

static void shared(void)
{
    make_locks(1);
    uint64_t began_ns = now_ns();
    pthread_t other = spawn(work_and_lock, NULL);
    work_and_lock(NULL);
    pthread_join(other, NULL);
    SAY("%.4f", 2000.0 * SHARED_ROUNDS / (double)(now_ns() - began_ns));
    exit(0);
}

static void allocate(void)
{
    static void *volatile blocks[64];
    struct timespec began, ended;
    SAY("waiting");
    await_line();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began);
    for (long i = 0; i < amount; i++) {
        free(blocks[i % 64]);
        blocks[i % 64] = malloc(32 + i % 8 * 16);
    }
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ended);
    SAY("%.3f",
        ((double)(ended.tv_sec - began.tv_sec) * 1e9 + (double)(ended.tv_nsec - began.tv_nsec)) /
            (double)amount);
    exit(0);
}

int main(int argc, char **argv)
{
    return play(
        (const struct scene[]){
            {"alone", alone}, {"shared", shared}, {"allocate", allocate}, {NULL}},
        argc, argv);
}
