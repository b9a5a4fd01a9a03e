/* libgctop charges each wait to the site that held the lock. */
#include <string.h>
#include <unistd.h>

#include "runtime/probe/api/locks.h"
#include "tests/support/host.h"
#include "tests/unit/probe/answer.h"

enum { WAITERS = 3, HOLDS = 10 };

static gctop_mutex mutex;
static gctop_rwlock rwlock;

static void await_waiters(gctop_lock *lock, uint64_t count)
{
    while (lockstat_waiters(locks_counts(lock)) < count)
        usleep(200);
}

static void *take_briefly(void *unused)
{
    gctop_mutex_lock_at(&mutex, "brief");
    gctop_mutex_unlock(&mutex);
    return unused;
}

/* The program's own measure runs from when all are waiting; the rest of their waits is `early`. */
static void hold_and_time_it(void)
{
    double held_s = 0, early_s = 0;
    pthread_setname_np(pthread_self(), "sweeper");
    gctop_mutex_init(&mutex, "store", "main", NULL);
    for (int i = 0; i < HOLDS; i++) {
        pthread_t threads[WAITERS];
        gctop_mutex_lock_at(&mutex, "sweep");
        double taken = test_now();
        for (int t = 0; t < WAITERS; t++)
            threads[t] = host_thread(take_briefly, NULL);
        await_waiters(mutex.lock, WAITERS);
        double began = test_now();
        usleep(20000);
        held_s += test_now() - began;
        early_s += began - taken;
        gctop_mutex_unlock(&mutex);
        for (int t = 0; t < WAITERS; t++)
            pthread_join(threads[t], NULL);
    }
    gctop_mutex_destroy(&mutex);
    host_serve();
    printf("held %.0f\nearly %.0f\n", held_s * 1e9, early_s * 1e9);
    host_pause("done");
}

static void the_holder_is_charged_with_what_the_program_timed(void **state UNUSED)
{
    struct child *host = child_fork(hold_and_time_it);
    double held_ns = strtod(child_expect(host, "held "), NULL);
    double early_ns = strtod(child_expect(host, "early "), NULL);
    json_t *snapshot = client_poll(client_connect(host->pid), "{}");
    json_t *holder =
        ROW(snapshot, "holders", "site", "sweep", "lock_class", "store", "lock_id", "main");
    assert_in_range(number_at(holder, "caused_wait_ns"), 0.99 * WAITERS * held_ns,
                    1.15 * WAITERS * (held_ns + early_ns));
    assert_in_range(number_at(holder, "hold_ns"), 0.99 * held_ns, 1.15 * (held_ns + early_ns));
    assert_int_equal(number_at(holder, "holds"), HOLDS);
    assert_contains(string_at(holder, "thread"), "sweeper");
    assert_true(sum_of_field(at(snapshot, "holders"), "caused_wait_ns") <=
                1.01 * number_at(snapshot, "lock_classes/0/wait_ns"));
}

static void never_let_go(void)
{
    gctop_mutex_init(&mutex, "store", NULL, NULL);
    host_serve();
    printf("line %d\n", __LINE__ + 1);
    gctop_mutex_lock(&mutex);
    pthread_detach(host_thread(take_briefly, NULL));
    host_pause("holding");
}

static void a_hold_that_has_not_ended_is_charged_at_each_poll(void **state UNUSED)
{
    struct child *host = child_fork(never_let_go);
    const char *site = textf("%s:%s", __FILE__, child_expect(host, "line "));
    struct client *client = client_connect(host->pid);
    json_t *first, *later;
    UNTIL(at(first = client_poll(client, "{}"), "holders/0"));
    UNTIL(number_at(later = client_poll(client, "{}"), "holders/0/caused_wait_ns") >
          number_at(first, "holders/0/caused_wait_ns"));
    assert_string_equal(string_at(later, "holders/0/site"), site);
    assert_string_equal(string_at(later, "holders/0/lock_id"), string_at(later, "locks/0/id"));
    assert_non_null(
        ROW(later, "threads", "lock_class", "store", "lock_id", string_at(later, "locks/0/id")));
    assert_null(at(later, "holders/0/holds"));
}

static void *write_briefly(void *unused)
{
    gctop_rwlock_wrlock(&rwlock);
    gctop_rwlock_unlock(&rwlock);
    return unused;
}

static void *wait_for_own(void *lock)
{
    gctop_wait wait;
    gctop_wait_begin(&wait, lock, NULL);
    pthread_rwlock_rdlock(&rwlock.rwlock);
    gctop_wait_end(&wait);
    pthread_rwlock_unlock(&rwlock.rwlock);
    return NULL;
}

static pthread_t make_one_wait(void *(*run)(void *), gctop_lock *lock)
{
    pthread_t thread = host_thread(run, lock);
    await_waiters(lock, 1);
    usleep(2000);
    return thread;
}

static void hold_in_every_way(void)
{
    gctop_rwlock_init(&rwlock, "table", NULL, NULL);
    gctop_mutex_init(&mutex, "store", NULL, NULL);
    gctop_rwlock_rdlock(&rwlock);
    gctop_rwlock_rdlock(&rwlock);
    pthread_t thread = make_one_wait(write_briefly, rwlock.lock);
    gctop_rwlock_unlock_at(&rwlock, "first reader");
    gctop_rwlock_unlock_at(&rwlock, "last reader");
    pthread_join(thread, NULL);

    gctop_rwlock_wrlock_static(&rwlock, "writer");
    thread = make_one_wait(write_briefly, rwlock.lock);
    gctop_rwlock_unlock(&rwlock);
    pthread_join(thread, NULL);

    gctop_lock *own = gctop_lock_add("own", NULL, NULL);
    pthread_rwlock_wrlock(&rwlock.rwlock);
    gctop_hold_begin(own, "own holder");
    thread = make_one_wait(wait_for_own, own);
    gctop_hold_end(own);
    pthread_rwlock_unlock(&rwlock.rwlock);
    pthread_join(thread, NULL);

    char *passing = strdup("passing text");
    gctop_mutex_lock_at(&mutex, passing);
    free(passing);
    thread = make_one_wait(take_briefly, mutex.lock);
    gctop_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
    host_serve();
    host_pause("done");
}

static void readers_writers_and_locks_of_the_runtimes_own_are_charged(void **state UNUSED)
{
    static const char *const sites[] = {"last reader", "writer", "own holder"};
    struct child *host = child_fork(hold_in_every_way);
    json_t *snapshot = client_poll(client_connect(host->pid), "{}");
    for (size_t i = 0; i < LENGTH(sites); i++)
        assert_true(number_at(ROW(snapshot, "holders", "site", sites[i]), "caused_wait_ns") >
                    1.9e6);
    assert_null(ROW(snapshot, "holders", "site", "first reader"));
    /* A site that may not outlast the call is not kept. */
    assert_true(number_at(ROW(snapshot, "holders", "lock_class", "store"), "caused_wait_ns") >
                1.9e6);
    assert_null(at(ROW(snapshot, "holders", "lock_class", "store"), "site"));
}

static void the_cxx_adapter_names_the_function_that_holds(void **state UNUSED)
{
    struct child *host = START(built("tests/workloads/probe/guards"));
    struct client *client = client_connect(host->pid);
    json_t *snapshot;
    UNTIL(ROW(snapshot = client_poll(client, "{}"), "holders", "lock", "journal main", "site",
              "rotate") &&
          ROW(snapshot, "holders", "lock_class", "index", "site", "rotate"));
    assert_non_null(ROW(snapshot, "locks", "class", "index", "site", "search"));
    assert_int_equal(child_finish(host).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_holder_is_charged_with_what_the_program_timed),
        TEST(a_hold_that_has_not_ended_is_charged_at_each_poll),
        TEST(readers_writers_and_locks_of_the_runtimes_own_are_charged),
        TEST(the_cxx_adapter_names_the_function_that_holds),
    };
    return RUN_TESTS(tests);
}
