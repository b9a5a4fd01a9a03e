/* libgctop's lock counting, as a monitor sees it. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/host.h"
#include "tests/support/test.h"

enum { THREADS = 4, ROUNDS = 50000 };

static gctop_mutex mutex;
static gctop_rwlock rwlock;
static gctop_lock *own;
static long guarded;

static void *take_many_times(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        gctop_mutex_lock(&mutex);
        guarded++;
        gctop_mutex_unlock(&mutex);
        if (i % 4)
            gctop_rwlock_rdlock(&rwlock);
        else
            gctop_rwlock_wrlock(&rwlock);
        gctop_rwlock_unlock(&rwlock);
        gctop_lock_taken(own);
    }
    return unused;
}

static void contend(void)
{
    pthread_t threads[THREADS];
    gctop_mutex_init(&mutex, "plain", "one", "me");
    gctop_rwlock_init(&rwlock, "shared", NULL, NULL);
    own = gctop_lock_add("own", NULL, NULL);
    host_serve();
    for (int i = 0; i < THREADS; i++)
        threads[i] = host_thread(take_many_times, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    host_pause(guarded == THREADS * ROUNDS ? "done" : "the mutex did not exclude");
}

static double sum_of(json_t *array)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(array); i++)
        sum += json_number_value(json_array_get(array, i));
    return sum;
}

static void tries_from_four_threads_are_exact(void **state UNUSED)
{
    struct child *host = child_fork(contend);
    struct client *client = client_connect(host->pid);
    client_poll(client, "{}");
    child_expect(host, "done");
    json_t *snapshot = client_poll(client, "{}");
    assert_int_equal(json_array_size(at(snapshot, "locks")), 3);
    for (int i = 0; i < 3; i++) {
        json_t *lock = at(snapshot, textf("locks/%d", i));
        assert_int_equal(number_at(lock, "tries"), THREADS * ROUNDS);
        assert_int_equal(number_at(lock, "collisions"), sum_of(at(lock, "hist")));
        assert_int_equal(number_at(lock, "waiters"), 0);
    }
    assert_string_equal(string_at(ROW(snapshot, "locks", "class", "plain", "id", "one"), "owner"),
                        "me");
    assert_int_equal(child_finish(host).status, 0);
}

static atomic_bool about_to_wait;

static void *wait_and_time_it(void *unused)
{
    pthread_setname_np(pthread_self(), "patient");
    printf("line %d\n", __LINE__ + 3);
    about_to_wait = true;
    double began = test_now();
    gctop_mutex_lock(&mutex);
    printf("waited %.0f\n", (test_now() - began) * 1e9);
    gctop_mutex_unlock(&mutex);
    return unused;
}

static void hold(bool until_told)
{
    gctop_mutex_init(&mutex, "db", "main", NULL);
    host_serve();
    pthread_setname_np(pthread_self(), "hog");
    gctop_mutex_lock(&mutex);
    pthread_t thread = host_thread(wait_and_time_it, NULL);
    while (!about_to_wait)
        sched_yield();
    if (until_told)
        host_pause("holding");
    else
        usleep(200000);
    gctop_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
    host_pause("done");
}

static void hold_200_ms(void)
{
    hold(false);
}

static void hold_until_told(void)
{
    hold(true);
}

static void a_planted_wait_reads_within_5_percent(void **state UNUSED)
{
    struct child *host = child_fork(hold_200_ms);
    const char *line = child_expect(host, "line ");
    double waited_ns = strtod(child_expect(host, "waited "), NULL);
    json_t *lock = at(client_poll(client_connect(host->pid), "{}"), "locks/0");
    assert_true(waited_ns > 150e6);
    assert_near(number_at(lock, "wait_ns"), waited_ns, 0.05);
    assert_near(number_at(lock, "max_ns"), waited_ns, 0.05);
    assert_int_equal(number_at(lock, "tries"), 2);
    assert_int_equal(number_at(lock, "collisions"), 1);
    assert_int_equal(json_array_size(at(lock, "hist")),
                     64 - __builtin_clzll(number_at(lock, "max_ns")));
    assert_string_equal(string_at(lock, "site"), textf("%s:%s", __FILE__, line));
}

static void a_wait_in_progress_counts_and_names_both_threads(void **state UNUSED)
{
    struct child *host = child_fork(hold_until_told);
    struct client *client = client_connect(host->pid);
    json_t *first, *later;
    UNTIL(at(first = client_poll(client, "{}"), "locks/0/holder"));
    UNTIL(number_at(later = client_poll(client, "{}"), "uptime_ns") >
          number_at(first, "uptime_ns") + 1e9);
    assert_near(number_at(later, "locks/0/wait_ns") - number_at(first, "locks/0/wait_ns"),
                number_at(later, "uptime_ns") - number_at(first, "uptime_ns"), 0.2);
    assert_int_equal(number_at(later, "locks/0/waiters"), 1);
    assert_contains(string_at(later, "locks/0/holder"), "hog");
    assert_contains(string_at(later, "lock_classes/0/site"), __FILE__);
    assert_string_equal(string_at(ROW(later, "threads", "name", "patient"), "waiting_on"),
                        "db main");

    child_send(host, "go");
    child_expect(host, "done");
    json_t *after = client_poll(client, "{}");
    assert_true(number_at(after, "locks/0/wait_ns") >= number_at(later, "locks/0/wait_ns"));
    assert_null(at(after, "locks/0/holder"));
}

static void try_in_vain(void)
{
    gctop_mutex_init(&mutex, "m", NULL, NULL);
    gctop_rwlock_init(&rwlock, "rw", NULL, NULL);
    host_serve();
    bool right = gctop_mutex_trylock(&mutex) == 0;
    right &= gctop_mutex_trylock(&mutex) == EBUSY;
    right &= gctop_rwlock_tryrdlock(&rwlock) == 0;
    right &= gctop_rwlock_trywrlock(&rwlock) == EBUSY;
    host_pause(right ? "as pthread" : "wrong");
}

static void a_failed_trylock_is_a_collision_with_no_wait(void **state UNUSED)
{
    struct child *host = child_fork(try_in_vain);
    child_expect(host, "as pthread");
    json_t *sums = at(client_poll(client_connect(host->pid), "{}"), "about/locks/sums");
    assert_true(
        json_equal(sums, parse("{'tries':4,'collisions':2,'wait_ns':0,'max_ns':0,'waiters':0}")));
}

static void wait_at(gctop_lock *lock, const char *site, unsigned microseconds)
{
    gctop_wait wait;
    gctop_wait_begin(&wait, lock, site);
    if (microseconds)
        usleep(microseconds);
    gctop_wait_end(&wait);
}

static void wait_at_many_sites(void)
{
    own = gctop_lock_add("own", "1", NULL);
    host_serve();
    for (int i = 0; i < 40; i++) {
        wait_at(own, textf("cold %d", i), 0);
        if (i >= 20)
            wait_at(own, "hot", 20000);
    }
    host_pause("done");
}

static void a_site_that_turns_hot_late_is_found(void **state UNUSED)
{
    struct child *host = child_fork(wait_at_many_sites);
    child_expect(host, "done");
    json_t *snapshot =
        client_poll(client_connect(host->pid), "{'detail':{'table':'locks','class':'own'}}");
    assert_string_equal(string_at(snapshot, "locks/0/site"), "hot");
    assert_string_equal(string_at(snapshot, "detail/sites/0/site"), "hot");
    assert_int_equal(number_at(snapshot, "detail/sites/0/count"), 20);
}

static atomic_bool stopping;
static atomic_long made;

static void *make_and_destroy(void *owner)
{
    gctop_lock *ring[64] = {0};
    for (size_t i = 0; !stopping; i++, made++) {
        gctop_lock_remove(ring[i % 64]);
        ring[i % 64] = gctop_lock_add("brief", NULL, owner);
        gctop_lock_taken(ring[i % 64]);
        wait_at(ring[i % 64], "here", 0);
        if (i % 32 == 0)
            usleep(1000);
    }
    for (size_t i = 0; i < 64; i++)
        gctop_lock_remove(ring[i]);
    return NULL;
}

static void churn(void)
{
    host_serve();
    pthread_t one = host_thread(make_and_destroy, "ann"), two = host_thread(make_and_destroy, "bo");
    host_pause("churning");
    stopping = true;
    pthread_join(one, NULL);
    pthread_join(two, NULL);
    host_pause(textf("made %ld", (long)made));
}

static void totals_keep_destroyed_locks_and_never_fall(void **state UNUSED)
{
    static const char poll[] = "{'select':[{'table':'locks','group':'owner'}]}";
    struct child *host = child_fork(churn);
    struct client *client = client_connect(host->pid);
    json_t *before, *now;
    UNTIL(ROW(before = client_poll(client, poll), "lock_owners", "owner", "ann"));
    for (int i = 0; i < 300; i++, before = now) {
        now = client_poll(client, poll);
        assert_true(number_at(now, "lock_classes/0/tries") >=
                    number_at(before, "lock_classes/0/tries"));
        assert_true(number_at(now, "lock_classes/0/wait_ns") >=
                    number_at(before, "lock_classes/0/wait_ns"));
        assert_true(number_at(ROW(now, "lock_owners", "owner", "ann"), "tries") >=
                    number_at(ROW(before, "lock_owners", "owner", "ann"), "tries"));
    }
    child_send(host, "stop");
    double count = strtod(child_expect(host, "made "), NULL);
    now = client_poll(client, poll);
    assert_int_equal(number_at(now, "lock_classes/0/tries"), 2 * count);
    assert_int_equal(sum_of(at(now, "lock_classes/0/hist")), count);
    assert_int_equal(number_at(now, "lock_classes/0/instances"), 0);
    assert_int_equal(number_at(now, "lock_owners/0/tries") + number_at(now, "lock_owners/1/tries"),
                     2 * count);
    assert_int_equal(child_finish(host).status, 0);
}

static void outgrow_the_limits(void)
{
    gctop_limit(10, 3000);
    for (int i = 0; i < 5000; i++) {
        gctop_mutex_init(&mutex, textf("class %d", i), NULL, textf("owner %d", i));
        gctop_mutex_lock(&mutex);
        gctop_mutex_unlock(&mutex);
        gctop_heap_set(gctop_heap_add(textf("%d", i), NULL), GCTOP_HEAP_BYTES, 1);
    }
    host_serve();
    host_pause("done");
}

static void what_finds_no_room_works_and_is_counted_as_dropped(void **state UNUSED)
{
    struct child *host = child_fork(outgrow_the_limits);
    json_t *snapshot = client_poll(client_connect(host->pid), "{}");
    assert_int_equal(number_at(snapshot, "about/locks/dropped"), 2000);
    assert_int_equal(number_at(snapshot, "about/locks/sums/tries"), 3000);
    assert_int_equal(number_at(snapshot, "about/heaps/dropped"), 4990);
    assert_int_equal(
        number_at(ROW(snapshot, "lock_classes", "class", "(other classes)"), "instances"),
        3000 - 1024);
    assert_contains(RUN(GCTOP, "-b", "-n1", child_pid(host)).out, "2.0k not counted");
}

static void heat_one_of_many(void)
{
    gctop_lock *once_hot = gctop_lock_add("bucket", "once hot", "old"), *chosen = NULL;
    for (int i = 0; i < 100000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        gctop_lock *lock = gctop_lock_add("bucket", name, name);
        chosen = i == 61234 ? lock : chosen;
    }
    wait_at(once_hot, NULL, 400000);
    host_serve();
    host_pause("ready");
    gctop_wait wait;
    gctop_wait_begin(&wait, chosen, NULL);
    host_pause("heated");
}

static void a_lock_that_just_turned_hot_leads_100000(void **state UNUSED)
{
    static const char poll[] =
        "{'select':[{'table':'locks','sort':'wait_ns','by':'growth','limit':3},"
        "{'table':'locks','group':'owner','sort':'wait_ns','by':'growth','limit':3}]}";
    struct child *host = child_fork(heat_one_of_many);
    struct client *client = client_connect(host->pid);
    assert_string_equal(string_at(client_poll(client, poll), "locks/0/id"), "once hot");
    child_send(host, "go");
    child_expect(host, "heated");
    json_t *snapshot = client_poll(client, poll);
    assert_string_equal(string_at(snapshot, "locks/0/id"), "61234");
    assert_string_equal(string_at(snapshot, "lock_owners/0/owner"), "61234");
    assert_string_equal(string_at(snapshot, "locks/1/id"), "once hot");
    assert_true(number_at(snapshot, "locks/0/growth/wait_ns") > 0);
    assert_int_equal(number_at(snapshot, "lock_classes/0/instances"), 100001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tries_from_four_threads_are_exact),
        TEST(a_planted_wait_reads_within_5_percent),
        TEST(a_wait_in_progress_counts_and_names_both_threads),
        TEST(a_failed_trylock_is_a_collision_with_no_wait),
        TEST(a_site_that_turns_hot_late_is_found),
        TEST(totals_keep_destroyed_locks_and_never_fall),
        TEST(what_finds_no_room_works_and_is_counted_as_dropped),
        TEST(a_lock_that_just_turned_hot_leads_100000),
    };
    return RUN_TESTS(tests);
}
