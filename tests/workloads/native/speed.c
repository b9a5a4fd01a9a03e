/*
 * speed SCENE N prints its figures, for pthread mutexes or, in the build that has it, for
 * libgctop's.
 *
 *   alone N     the best ns for an uncontended lock and unlock, going round N locks
 *   shared N    rounds a microsecond of two threads, each doing N steps of work between locks;
 *               then the same for a mutex that is taken by calling glibc directly
 *   allocate N  the ns of CPU for a malloc and free, over N of them after a line of input
 */
#include <dlfcn.h>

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

enum { BATCH = 200000, BATCHES = 40, TURN_ROUNDS = 5000, TURNS = 200 };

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

static int (*bare_lock)(pthread_mutex_t *), (*bare_unlock)(pthread_mutex_t *);
static pthread_barrier_t turn_begins;

static uint64_t work_and_lock(bool bare, uint64_t state)
{
    static _Alignas(128) pthread_mutex_t bare_mutex = PTHREAD_MUTEX_INITIALIZER;
    static _Alignas(128) volatile uint64_t total;
    for (int round = 0; round < TURN_ROUNDS; round++) {
        for (long step = 0; step < amount; step++)
            state = state * 6364136223846793005u + (state >> 33);
        if (bare) {
            bare_lock(&bare_mutex);
            total += state;
            bare_unlock(&bare_mutex);
        } else {
            LOCK(locks);
            total += state;
            UNLOCK(locks);
        }
    }
    return state;
}

/* Adds up the time of the even turns, which are counted, and of the odd ones, which are bare. */
static void *take_turns(void *argument)
{
    uint64_t *took_ns = argument, state = 1;
    pthread_barrier_wait(&turn_begins);
    for (int turn = 0; turn < TURNS; turn++) {
        uint64_t began_ns = now_ns();
        state = work_and_lock(turn % 2, state);
        pthread_barrier_wait(&turn_begins);
        took_ns[turn % 2] += now_ns() - began_ns;
    }
    return NULL;
}

static void shared(void)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    *(void **)&bare_lock = dlsym(libc, "pthread_mutex_lock");
    *(void **)&bare_unlock = dlsym(libc, "pthread_mutex_unlock");
    make_locks(1);
    pthread_barrier_init(&turn_begins, NULL, 2);
    uint64_t took_ns[2] = {0}, others_ns[2] = {0};
    pthread_t other = spawn(take_turns, others_ns);
    take_turns(took_ns);
    pthread_join(other, NULL);
    double rounds = (double)TURN_ROUNDS * TURNS;
    SAY("%.4f %.4f", 1000 * rounds / (double)took_ns[0], 1000 * rounds / (double)took_ns[1]);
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
