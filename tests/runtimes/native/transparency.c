/* A program must not be able to tell that the native agent is in it. */
#include <errno.h>
#include <sys/resource.h>

#include "tests/runtimes/native/support.h"

/* The command is set up as it starts, and a shell's child at its first lock: both are tried. */
static const char *assert_same_as_bare(const char *scene, const char *amount)
{
    const char *program = WORKLOAD("transparency"), *script = "\"$@\"; exit $?";
    struct result bare = RUN(program, scene, amount);
    struct result command = child_finish(WATCHED(program, scene, amount));
    struct result child = child_finish(WATCHED("sh", "-c", script, "sh", program, scene, amount));
    assert_int_equal(bare.status, 0);
    assert_string_equal(command.out, bare.out);
    assert_string_equal(child.out, bare.out);
    assert_string_equal(textf("%s%s", command.err, child.err), "");
    assert_int_equal(command.status | child.status, 0);
    return bare.out;
}

static void every_kind_of_lock_returns_what_it_would_bare(void **state UNUSED)
{
    assert_contains(assert_same_as_bare("codes", NULL),
                    textf("pthread_mutex_lock(&mutex): %d", ENOTRECOVERABLE));
}

static void no_thread_descriptor_handler_or_child_is_added(void **state UNUSED)
{
    assert_contains(assert_same_as_bare("footprint", NULL), "SigCgt");
}

static void sigwait_gets_its_signal(void **state UNUSED)
{
    assert_contains(assert_same_as_bare("sigwait", NULL), textf("signal %d", SIGTERM));
}

static void a_first_lock_is_no_cancellation_point(void **state UNUSED)
{
    assert_contains(assert_same_as_bare("cancelled", NULL), "survived 1");
}

static void both_versions_of_cond_wait_work(void **state UNUSED)
{
    assert_contains(assert_same_as_bare("old-condition", NULL), "intact 1");
}

static void a_library_that_is_absent_is_not_found(void **state UNUSED)
{
    assert_contains(assert_same_as_bare("probe", NULL), "GC_init 0");
}

static void thread_sanitizer_keeps_its_report_and_is_named(void **state UNUSED)
{
    /* It cannot start with the widest address randomisation of recent kernels. */
    struct child *child = WATCHED("setarch", "-R", WORKLOAD("lock_order-tsan"), "invert");
    child_expect(child, "ready");
    assert_contains(explanation(child), "ThreadSanitizer");
    struct result result = child_finish(child);
    assert_contains(result.err, "lock-order-inversion");
    assert_lacks(result.err, "libgctop");
}

static void exhausted_resources_only_leave_it_unwatched(void **state UNUSED)
{
    static const int limits[] = {RLIMIT_NOFILE, RLIMIT_FSIZE, RLIMIT_AS};
    for (size_t i = 0; i < 3; i++)
        assert_contains(assert_same_as_bare("limited", textf("%d", limits[i])),
                        "locked 0, errno 77");
}

static void a_main_that_ends_in_pthread_exit_is_served_and_exits(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("transparency"), "main-thread-exits");
    struct client *client = connect_when_ready(child);
    child_send(child, "");
    UNTIL(number_at(CLASS(client_poll(client, "{}"), "mutex"), "tries") == 2);
    assert_int_equal(child_finish(child).status, 0);
}

static void closing_every_descriptor_disturbs_neither_side(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("transparency"), "closes-everything");
    child_expect(child, "closed");
    assert_int_equal(number_at(client_poll(client_connect(child->pid), "{}"), "locks/0/tries"), 2);
    assert_contains(child_finish(child).out, "): 4, errno 77");
}

static void killing_the_server_does_not_touch_the_program(void **state UNUSED)
{
    struct child *child = WATCHED("sh", "-c", "\"$0\"; echo $?; \"$0\"", WORKLOAD("steady"));
    child_expect(child, "ready");
    const char *children = textf("/proc/%d/task/%d/children", child->pid, child->pid);
    struct client *client = client_connect((pid_t)strtol(file_text(children), NULL, 10));
    kill(server_pid(client), SIGKILL);
    assert_null(client_read(client));
    struct result result = child_finish(child);
    assert_string_equal(result.out, "ready\ndone\n7\nready\ndone\n");
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 7);
}

static void the_server_holds_no_stream_and_leaves_nothing(void **state UNUSED)
{
    setenv("GCTOP_DIR", scratch("sockets"), 1);
    struct child *child = WATCHED(WORKLOAD("steady"));
    struct client *client = connect_when_ready(child);
    pid_t server = server_pid(client);
    assert_int_not_equal(getsid(server), getsid(child->pid));
    assert_lacks(RUN("ls", "-l", textf("/proc/%d/fd/", server)).out, child->out_path);
    assert_string_equal(file_text(textf("/proc/%d/oom_score_adj", server)), "1000\n");
    kill(child->pid, SIGKILL);
    expect_final(client);
    UNTIL(!is_running(server));
    assert_int_equal(rmdir(scratch("sockets")), 0);
}

static void the_server_survives_a_region_full_of_rubbish(void **state UNUSED)
{
    static const char *const bytes[] = {"255", "1", "65"};
    setenv("GCTOP_MAX_LOCKS", "100", 1);
    for (size_t i = 0; i < 3; i++) {
        struct child *child = WATCHED(WORKLOAD("transparency"), "scribble", bytes[i]);
        struct client *client = client_connect(child->pid);
        child_send(child, "");
        child_expect(child, "scribbled");
        assert_true(number_at(client_poll(client, "{}"), "uptime_ns") > 0);
        assert_int_equal(child_finish(child).status, 0);
        expect_final(client);
    }
}

static void a_full_tmpfs_does_not_stop_the_counting(void **state UNUSED)
{
    const char *script = "mount -t tmpfs -o size=4k none \"$0\" && mount --bind \"$0\" /dev/shm && "
                         "{ cat /dev/zero >\"$0/filler\"; GCTOP_DIR=$0 TMPDIR=$0 exec \"$@\"; }";
    if (RUN("unshare", "-Urm", "true").status != 0)
        skip();
    RUN("mkdir", scratch("full"));
    json_t *found = finals(RUN("unshare", "-Urm", "sh", "-c", script, scratch("full"), GCTOP, "-b",
                               "--format", "json", "--", WORKLOAD("locks"), "many", "50000"));
    assert_int_equal(number_at(found, "0/locks/0/tries"), 100000);
}

static void jemalloc_works_in_either_order(void **state UNUSED)
{
    const char *scripts[] = {"LD_PRELOAD=libjemalloc.so.2:$LD_PRELOAD exec \"$0\"",
                             "LD_PRELOAD=$LD_PRELOAD:libjemalloc.so.2 exec \"$0\""};
    for (size_t i = 0; i < 2; i++) {
        struct child *child = WATCHED("sh", "-c", scripts[i], WORKLOAD("named-O2"));
        json_t *snapshot = snapshot_when_ready(child);
        assert_int_equal(number_at(CLASS(snapshot, "db::table_mu"), "tries"), 100020);
        assert_true(json_array_size(at(snapshot, "lock_classes")) > 4);
        struct result result = child_finish(child);
        assert_string_equal(result.err, "");
        assert_int_equal(result.status, 0);
    }
}

static void a_program_built_with_asan_runs_and_is_counted(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("locks-asan"), "forms");
    assert_int_equal(number_at(CLASS(snapshot_when_ready(child), "first"), "tries"), 7);
    assert_int_equal(child_finish(child).status, 0);
}

static void the_agent_links_libc_alone_and_exports_only_its_entry_points(void **state UNUSED)
{
    const char *agent = built("lib/gctop/libgctop-native.so");
    const char *script = "nm -Dg --defined-only \"$0\" | grep -Ev ' "
                         "(pthread_|mtx_|cnd_|sem_|gctop_native_|(bind|prctl|free)$)|"
                         "(alloc|memalign)$|GCTOP_HIDDEN|A GLIBC'; "
                         "readelf -d \"$0\" | grep NEEDED | grep -Ev 'libc.so|ld-linux'; "
                         "nm -D \"$0\" | grep -c ' T pthread_mutex_lock$'";
    assert_string_equal(RUN("sh", "-c", script, agent).out, "1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_lock_returns_what_it_would_bare),
        TEST(no_thread_descriptor_handler_or_child_is_added),
        TEST(sigwait_gets_its_signal),
        TEST(a_first_lock_is_no_cancellation_point),
        TEST(both_versions_of_cond_wait_work),
        TEST(a_library_that_is_absent_is_not_found),
        TEST(thread_sanitizer_keeps_its_report_and_is_named),
        TEST(exhausted_resources_only_leave_it_unwatched),
        TEST(a_main_that_ends_in_pthread_exit_is_served_and_exits),
        TEST(closing_every_descriptor_disturbs_neither_side),
        TEST(killing_the_server_does_not_touch_the_program),
        TEST(the_server_holds_no_stream_and_leaves_nothing),
        TEST(the_server_survives_a_region_full_of_rubbish),
        TEST(a_full_tmpfs_does_not_stop_the_counting),
        TEST(jemalloc_works_in_either_order),
        TEST(a_program_built_with_asan_runs_and_is_counted),
        TEST(the_agent_links_libc_alone_and_exports_only_its_entry_points),
    };
    return RUN_TESTS(tests);
}
