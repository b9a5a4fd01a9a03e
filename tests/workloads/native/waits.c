/* Scenes of threads that wait for something other than a contended pthread lock. */
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include "tests/workloads/native/common.h"

#define NOINLINE __attribute__((noinline))

enum { THREADS = 3 };

static sem_t connections, jobs;
static pthread_mutex_t gates[THREADS], queue_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queue_filled = PTHREAD_COND_INITIALIZER;
static atomic_int passed, spin_word;

NOINLINE static void *run_query(void *unused)
{
    while (sem_wait(&connections) == 0) {
        usleep(20000);
        sem_post(&connections);
    }
    return unused;
}

NOINLINE static void *take_jobs(void *unused)
{
    while (sem_wait(&jobs) == 0)
        passed++;
    return unused;
}

static void *post_jobs(void *unused)
{
    while (sem_post(&jobs) == 0)
        usleep(20000);
    return unused;
}

NOINLINE static void *await_queue(void *unused)
{
    pthread_mutex_lock(&queue_mutex);
    while (pthread_cond_wait(&queue_filled, &queue_mutex) == 0) {
    }
    return unused;
}

static void workers(void)
{
    sem_init(&jobs, 0, 0);
    spawn(post_jobs, NULL);
    for (int i = 0; i < THREADS; i++) {
        spawn(take_jobs, NULL);
        spawn(await_queue, NULL);
    }
}

static void pool(void)
{
    sem_init(&connections, 0, 1);
    for (int i = 0; i < 2 * THREADS; i++)
        spawn(run_query, NULL);
    workers();
}

static void *pass_gate(void *gate)
{
    cycle(gate, 1);
    passed++;
    return NULL;
}

/* With an amount, the locks have been in ordinary use, like the shards of a table. */
static void parked(void)
{
    for (int i = 0; i < THREADS; i++) {
        cycle(&gates[i], amount);
        pthread_mutex_lock(&gates[i]);
        spawn(pass_gate, &gates[i]);
        await_waiter(&gates[i]);
    }
    SAY("parked");
    await_line();
    for (int i = 0; i < THREADS; i++)
        pthread_mutex_unlock(&gates[i]);
    while (passed < THREADS)
        usleep(1000);
}

NOINLINE static void *update_ledger(void *unused)
{
    for (;;) {
        while (atomic_exchange(&spin_word, 2))
            syscall(SYS_futex, &spin_word, FUTEX_WAIT_PRIVATE, 2, NULL);
        usleep(5000);
        spin_word = 0;
        syscall(SYS_futex, &spin_word, FUTEX_WAKE_PRIVATE, 1);
        usleep(500);
    }
    return unused;
}

static void futex(void)
{
    for (int i = 0; i < THREADS; i++)
        spawn(update_ledger, NULL);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"workers", workers}, {"pool", pool}, {"parked", parked}, {"futex", futex}, {NULL}};
    return play(scenes, argc, argv);
}
