/* Scenes whose lock counts are known exactly. */
#include <sys/prctl.h>
#include <sys/wait.h>
#include <threads.h>

#include "tests/workloads/native/common.h"

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static mtx_t c11;

static struct timespec in_ms(clockid_t clock, long ms)
{
    struct timespec time;
    clock_gettime(clock, &time);
    long ns = time.tv_nsec + ms * 1000000;
    return (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
}

#define IN_MS(clock, ms) ((struct timespec[]){in_ms(clock, ms)})

/* Every form of taking a lock. Each succeeds, unless the locks are `held`. */
static void *take_each_way(void *held)
{
    long ms = held ? 5 : 60000;
#define TAKE(call, unlock, lock) ((call) == 0 ? (void)unlock(lock) : (void)0)
    TAKE(pthread_mutex_trylock(&first), pthread_mutex_unlock, &first);
    TAKE(pthread_mutex_timedlock(&first, IN_MS(CLOCK_REALTIME, ms)), pthread_mutex_unlock, &first);
    TAKE(pthread_mutex_clocklock(&first, CLOCK_MONOTONIC, IN_MS(CLOCK_MONOTONIC, ms)),
         pthread_mutex_unlock, &first);
    TAKE(mtx_trylock(&c11), mtx_unlock, &c11);
    TAKE(mtx_timedlock(&c11, IN_MS(CLOCK_REALTIME, ms)), mtx_unlock, &c11);
#define TAKE_TABLE(call) TAKE(call, pthread_rwlock_unlock, &table)
    TAKE_TABLE(pthread_rwlock_tryrdlock(&table));
    TAKE_TABLE(pthread_rwlock_trywrlock(&table));
    TAKE_TABLE(pthread_rwlock_timedrdlock(&table, IN_MS(CLOCK_REALTIME, ms)));
    TAKE_TABLE(pthread_rwlock_timedwrlock(&table, IN_MS(CLOCK_REALTIME, ms)));
    TAKE_TABLE(pthread_rwlock_clockrdlock(&table, CLOCK_MONOTONIC, IN_MS(CLOCK_MONOTONIC, ms)));
    TAKE_TABLE(pthread_rwlock_clockwrlock(&table, CLOCK_MONOTONIC, IN_MS(CLOCK_MONOTONIC, ms)));
    return NULL;
}

static void forms(void)
{
    mtx_init(&c11, mtx_timed);
    take_each_way(NULL);
    pthread_rwlock_rdlock(&table);
    pthread_rwlock_unlock(&table);
    pthread_mutex_lock(&first);
    mtx_lock(&c11);
    pthread_rwlock_wrlock(&table);
    pthread_join(spawn(take_each_way, "held"), NULL);
}

static void *hammer(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 20000; i++) {
        cycle(&first, 1);
        (i % 8 ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&table);
        pthread_rwlock_unlock(&table);
    }
    return unused;
}

/* The first locks of the process are taken by eight threads at once. */
static void stampede(void)
{
    pthread_t threads[8];
    pthread_barrier_init(&barrier, NULL, 8);
    for (int i = 0; i < 8; i++)
        threads[i] = spawn(hammer, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

static void *wait_for_first(void *unused)
{
    pthread_setname_np(pthread_self(), "waiter");
    uint64_t began_ns = now_ns();
    pthread_mutex_lock(&first);
    SAY("waited %llu", (unsigned long long)(now_ns() - began_ns));
    pthread_mutex_unlock(&first);
    return unused;
}

static void stuck(void)
{
    pthread_setname_np(pthread_self(), "holder");
    pthread_mutex_lock(&first);
    pthread_t waiter = spawn(wait_for_first, NULL);
    await_waiter(&first);
    SAY("stuck");
    await_line();
    pthread_mutex_unlock(&first);
    pthread_join(waiter, NULL);
}

static void *sleep_on_condition(void *unused)
{
    pthread_setname_np(pthread_self(), "sleeper");
    pthread_mutex_lock(&first);
    pthread_cond_timedwait(&changed, &first, IN_MS(CLOCK_REALTIME, 50));
    pthread_barrier_wait(&barrier);
    for (;;)
        pthread_cond_wait(&changed, &first);
    return unused;
}

static void condition(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    spawn(sleep_on_condition, NULL);
    pthread_barrier_wait(&barrier);
}

static pthread_mutex_t forks[1100];

static void *dine(void *place)
{
    long seat = (pthread_mutex_t *)place - forks;
    char name[32];
    snprintf(name, sizeof name, "diner %ld", seat);
    pthread_setname_np(pthread_self(), name);
    pthread_mutex_lock(&forks[seat]);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(&forks[(seat + 1) % amount]);
    abort();
}

static void philosophers(void)
{
    pthread_barrier_init(&barrier, NULL, amount);
    for (long i = 0; i < amount; i++)
        spawn(dine, &forks[i]);
    for (long i = 0; i < amount; i++)
        await_waiter(&forks[i]);
}

static void *table_then_first(void *unused)
{
    pthread_setname_np(pthread_self(), "backward");
    pthread_rwlock_wrlock(&table);
    pthread_barrier_wait(&barrier);
    if (amount)
        pthread_mutex_timedlock(&first, IN_MS(CLOCK_REALTIME, 3600000));
    else
        pthread_mutex_lock(&first);
    return unused;
}

static void *first_then_table(void *unused)
{
    pthread_setname_np(pthread_self(), "forward");
    pthread_mutex_lock(&first);
    pthread_barrier_wait(&barrier);
    pthread_rwlock_rdlock(&table);
    return unused;
}

/* With an amount, one of the two waits has a timeout. */
static void deadlock(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    spawn(table_then_first, NULL);
    spawn(first_then_table, NULL);
    await_waiter(&first);
}

static void private_deadlock(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    deadlock();
}

static void *second_then_first(void *unused)
{
    pthread_mutex_lock(&second);
    cycle(&first, 1);
    return unused;
}

static void *hand_first_over(void *unused)
{
    pthread_setname_np(pthread_self(), "former");
    pthread_mutex_lock(&first);
    pthread_barrier_wait(&barrier);
    await_waiter(&first);
    /* Stands in for an unlock after which a third thread barges in before the waiter wakes. */
    first.__data.__owner = getpid();
    pthread_mutex_lock(&second);
    return unused;
}

/* Looks like a cycle to anyone who trusts the holder that the first waiter found. */
static void stale_holder(void)
{
    pthread_setname_np(pthread_self(), "present");
    pthread_barrier_init(&barrier, NULL, 2);
    spawn(hand_first_over, NULL);
    pthread_barrier_wait(&barrier);
    spawn(second_then_first, NULL);
    await_waiter(&second);
}

__attribute__((noinline)) static void make_session_lock(pthread_mutex_t *mutex)
{
    if (pthread_mutex_init(mutex, NULL) != 0)
        abort();
}

__attribute__((noinline)) static void make_request_lock(pthread_mutex_t *mutex)
{
    if (pthread_mutex_init(mutex, NULL) != 0)
        exit(1);
}

static pthread_mutex_t *kept;

static void many(void)
{
    kept = calloc(amount, sizeof(pthread_mutex_t));
    for (long i = 0; i < amount; i++) {
        make_session_lock(&kept[i]);
        cycle(&kept[i], 2);
    }
}

static void *take_some(void *unused)
{
    for (long round = 0; sleep(1) == 0; round++)
        for (long i = round % 100; i < amount; i += 100)
            cycle(&kept[i], 1);
    return unused;
}

/* Each second, another hundredth of them is taken. */
static void active(void)
{
    many();
    spawn(take_some, NULL);
}

/* Locks that are freed without being destroyed, as a std::mutex is, at one address. */
static void reused(void)
{
    kept = malloc(sizeof(pthread_mutex_t));
    for (int i = 0; i < 1000; i++) {
        memset(kept, 0, sizeof(pthread_mutex_t));
        cycle(kept, 1);
    }
}

static atomic_bool stop;
static atomic_long rounds;

static void *churn_locks(void *unused)
{
    pthread_mutex_t places[16];
    for (long i = 0; !stop; i++, rounds++) {
        pthread_mutex_t *mutex = &places[i % 16];
        make_session_lock(mutex);
        cycle(mutex, 1);
        pthread_mutex_destroy(mutex);
        make_request_lock(mutex);
        cycle(mutex, 3);
        pthread_mutex_destroy(mutex);
        if (i % 1000 == 0)
            usleep(100);
    }
    return unused;
}

static void churn(void)
{
    pthread_t threads[] = {spawn(churn_locks, NULL), spawn(churn_locks, NULL)};
    SAY("churning");
    await_line();
    stop = true;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    SAY("rounds %ld", rounds);
}

static void *take_first(void *unused)
{
    cycle(&first, 1);
    return unused;
}

/* Each of `amount` threads waits once, and ends. */
static void passers_by(void)
{
    for (long i = 0; i < amount; i++) {
        pthread_mutex_lock(&first);
        pthread_t thread = spawn(take_first, NULL);
        await_waiter(&first);
        pthread_mutex_unlock(&first);
        pthread_join(thread, NULL);
    }
}

static void late_deadlock(void)
{
    passers_by();
    amount = 0;
    deadlock();
}

/* With an amount, through _Fork, which runs no handlers. */
static void family(void)
{
    cycle(&first, 100);
    pid_t child = amount ? _Fork() : fork();
    if (child == 0) {
        cycle(&first, 30);
        SAY("child %d", getpid());
        while (await_line()) {
        }
        _exit(0);
    }
    cycle(&first, 11);
}

/* The command ends at once, and its grandchild takes its first lock only when told. */
static void daemonise(void)
{
    if (daemon(1, 1) != 0)
        abort();
    SAY("daemon %d", getpid());
    await_line();
    cycle(&first, 5);
}

/* The same, but it first writes over its environment, as a daemon does to set its title. */
static void retitled_daemon(void)
{
    for (char **variable = environ; *variable; variable++) {
        char *original = *variable;
        *variable = strdup(original);
        memset(original, 0, strlen(original));
    }
    daemonise();
}

/* A job that is over in a moment, and leaves without running any handler. */
static void job(void)
{
    cycle(&first, 41);
    if (amount)
        pthread_join(spawn(take_first, NULL), NULL);
    _exit(3);
}

/* As a threaded program starts a command: the child takes a lock on its way to exec. */
static void spawner(void)
{
    pthread_join(spawn(take_first, NULL), NULL);
    for (int i = 0; i < 5; i++) {
        if (fork() == 0) {
            cycle(&second, 1);
            execlp("true", "true", NULL);
        }
        wait(NULL);
    }
}

/* Becomes the command on its next line of input. */
static void become(void)
{
    char command[1024] = "exec ";
    cycle(&first, 1);
    if (fgets(command + 5, sizeof command - 5, stdin))
        execl("/bin/sh", "sh", "-c", command, NULL);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"forms", forms},
        {"stampede", stampede},
        {"stuck", stuck},
        {"condition", condition},
        {"philosophers", philosophers},
        {"deadlock", deadlock},
        {"late-deadlock", late_deadlock},
        {"private-deadlock", private_deadlock},
        {"stale-holder", stale_holder},
        {"many", many},
        {"active", active},
        {"reused", reused},
        {"churn", churn},
        {"family", family},
        {"daemon", daemonise},
        {"retitled-daemon", retitled_daemon},
        {"job", job},
        {"spawner", spawner},
        {"become", become},
        {NULL},
    };
    return play(scenes, argc, argv);
}
