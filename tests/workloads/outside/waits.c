/*
 * waits SCENE [COUNT]: threads that wait in known ways, for the outside agent to find. It prints
 * "ready", and then answers each line of input with how long its threads have slept on ledger_lock.
 */
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
/* Keeps the call before it from becoming a jump, which would take the caller off the stack. */
#define STAY() __asm__ volatile("")

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_llong waited_ns, rounds;
static long count;

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void start(void *(*function)(void *), void *argument, long threads)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    while (threads--)
        if (pthread_create(&thread, &small, function, argument) != 0)
            abort();
}

static APART void flush_ledger(void)
{
    usleep(20000);
    STAY();
}

static APART void post_entry(void)
{
    long long began_ns = now_ns();
    pthread_mutex_lock(&ledger_lock);
    waited_ns += now_ns() - began_ns;
    flush_ledger();
    pthread_mutex_unlock(&ledger_lock);
    STAY();
}

static void *clerk(void *unused)
{
    pthread_setname_np(pthread_self(), "clerk");
    for (;; usleep(1000))
        post_entry();
    return unused;
}

static void *await_job(void *unused)
{
    static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t queue_filled = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&queue_lock);
    for (;;)
        pthread_cond_wait(&queue_filled, &queue_lock);
    return unused;
}

static void contend(void)
{
    start(clerk, NULL, 4);
    start(await_job, NULL, count);
}

/* For the benchmark: fixed work between short holds, counted in `rounds`. */
static void *spin(void *unused)
{
    for (;; rounds++) {
        pthread_mutex_lock(&ledger_lock);
        for (volatile int i = 0; i < 200; i++) {
        }
        pthread_mutex_unlock(&ledger_lock);
        for (volatile int i = 0; i < 2000; i++) {
        }
    }
    return unused;
}

static void work(void)
{
    start(spin, NULL, count);
}

static pthread_mutex_t timed_lock, robust_lock, inheriting_lock, relocked_lock;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t relock_signal = PTHREAD_COND_INITIALIZER;
static atomic_uint bare_lock, rust_lock = 2, event_counter, relockers;

static void *take_mutex(void *mutex)
{
    pthread_mutex_lock(mutex);
    STAY();
    return NULL;
}

static void *take_timed(void *unused)
{
    pthread_mutex_timedlock(&timed_lock, &(struct timespec){.tv_sec = time(NULL) + 3600});
    return unused;
}

static void *read_table(void *unused)
{
    pthread_rwlock_rdlock(&table_lock);
    return unused;
}

static void *write_table(void *unused)
{
    pthread_rwlock_wrlock(&table_lock);
    return unused;
}

static void *relock(void *unused)
{
    pthread_mutex_lock(&relocked_lock);
    relockers++;
    pthread_cond_wait(&relock_signal, &relocked_lock);
    return unused;
}

static void *print_error(void *unused)
{
    fputs("never printed", stderr);
    return unused;
}

static void futex(atomic_uint *word, int operation, unsigned value)
{
    syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, NULL, NULL, 0);
    STAY();
}

static void *take_bare(void *unused)
{
    for (;; usleep(1000)) {
        while (atomic_exchange(&bare_lock, 2))
            futex(&bare_lock, FUTEX_WAIT, 2);
        usleep(10000);
        bare_lock = 0;
        futex(&bare_lock, FUTEX_WAKE, 1);
    }
    return unused;
}

/* It sleeps on the very value that a mutex does. */
static void *await_event(void *unused)
{
    futex(&event_counter, FUTEX_WAIT, 2);
    return unused;
}

/* These two bear the names by which the locks of Rust and PostgreSQL are known. */
APART void rust_slow_path(void) __asm__(
    "_ZN3std3sys4sync5mutex5futex5Mutex14lock_contended17h0123456789abcdefE");
APART void LWLockAcquire(void);

void rust_slow_path(void)
{
    futex(&rust_lock, FUTEX_WAIT, 2);
}

void LWLockAcquire(void)
{
    sem_t own;
    sem_init(&own, 0, 0);
    sem_wait(&own);
}

static void *take_rust(void *unused)
{
    rust_slow_path();
    return unused;
}

static void *insert_record(void *unused)
{
    LWLockAcquire();
    return unused;
}

/* The main thread holds every lock, and two threads wait for each. */
static void kinds(void)
{
    pthread_mutexattr_t robust, inheriting;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust_lock, &robust);
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&inheriting_lock, &inheriting);
    start(relock, NULL, 2);
    while (relockers < 2)
        usleep(1000);
    pthread_mutex_t *on_heap = calloc(1, sizeof(pthread_mutex_t));
    pthread_mutex_t *const held[] = {&robust_lock, &inheriting_lock, on_heap, &timed_lock,
                                     &relocked_lock};
    for (size_t i = 0; i < 5; i++)
        pthread_mutex_lock(held[i]);
    for (size_t i = 0; i < 3; i++)
        start(take_mutex, held[i], 2);
    pthread_cond_broadcast(&relock_signal);
    pthread_rwlock_wrlock(&table_lock);
    flockfile(stderr);
    event_counter = 2;
    void *(*const pairs[])(void *) = {take_timed, read_table, write_table,   print_error, take_bare,
                                      take_rust,  await_job,  insert_record, await_event};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        start(pairs[i], NULL, 2);
}

static pthread_mutex_t ring[3];
static pthread_barrier_t all_hold_one;

static void *pass_along(void *own)
{
    pthread_mutex_lock(own);
    pthread_barrier_wait(&all_hold_one);
    pthread_mutex_lock(&ring[((pthread_mutex_t *)own - ring + 1) % count]);
    STAY();
    return NULL;
}

static void deadlock(void)
{
    pthread_barrier_init(&all_hold_one, NULL, count);
    for (long i = 0; i < count; i++)
        start(pass_along, &ring[i], 1);
}

static void park(void)
{
    for (size_t i = 0; i < 3; i++) {
        pthread_mutex_lock(&ring[i]);
        start(take_mutex, &ring[i], 1);
    }
    start(await_job, NULL, 3);
}

static void step_down(void)
{
    if (setgid(count) != 0 || setuid(count) != 0)
        abort();
    start(clerk, NULL, 4);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*set_up)(void);
    } scenes[] = {{"contend", contend},    {"work", work},         {"kinds", kinds},
                  {"leave", contend},      {"deadlock", deadlock}, {"park", park},
                  {"step-down", step_down}};
    if (argc < 2)
        return 2;
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].set_up();
    setlinebuf(stdout);
    puts("ready");
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        if (strcmp(argv[1], "leave") == 0)
            pthread_exit(NULL);
        printf("waited %lld rounds %lld\n", waited_ns, rounds);
    }
    _exit(0);
}
