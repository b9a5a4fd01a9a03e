/* Getting in, and staying out where that would do harm. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "src/runtimes/runtimes.h"
#include "tests/support/jvm.h"

#define AGENT "lib/gctop/libgctop-jvm.so"
#define ATTACH built("libexec/gctop/attach-jvm")
#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups env -u GCTOP_DIR"

static struct child *start_batch(const struct child *lab)
{
    return START(GCTOP, "-b", "-n", "1", "--format", "json", child_pid(lab));
}

static json_t *only_sample(struct result result)
{
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    return at(parse_lines(result.out), "0");
}

static json_t *sample_of(const struct child *lab)
{
    return only_sample(child_finish(start_batch(lab)));
}

static bool has_agent(const struct child *lab)
{
    return strstr(file_text(textf("/proc/%d/maps", lab->pid)), "libgctop-jvm.so");
}

/* From JDK 21 on, the JVM itself says that an agent has been loaded. */
static void assert_unharmed(struct child *lab)
{
    bool loaded = has_agent(lab);
    struct result result = child_finish(lab);
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "ready\n");
    char *rest = textf("%s", result.err);
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        if (strncmp(line, "Picked up ", 10) != 0 &&
            !(loaded && jvm_release() >= 21 && strncmp(line, "WARNING: ", 9) == 0))
            fail_msg("the JVM printed: %s", line);
}

static void assert_attached(struct child *lab)
{
    json_t *sample = sample_of(lab);
    assert_string_equal(string_at(sample, "target/runtime"), "jvm");
    assert_non_null(ROW(sample, "threads", "name", "main"));
    assert_non_null(ROW(sample, "heaps", "id", "metaspace"));
    assert_unharmed(lab);
}

static void assert_falls_back(struct child *lab, const char *why)
{
    json_t *sample = sample_of(lab);
    assert_contains(string_at(sample, "about/locks/note"), why);
    assert_non_null(ROW(sample, "heaps", "id", "old"));
    assert_false(has_agent(lab));
    assert_unharmed(lab);
}

static void assert_refused(struct child *lab, const char *why)
{
    struct result result = RUN(GCTOP, "-b", "-n", "1", "--agent", "jvm", child_pid(lab));
    assert_int_equal(result.status, 1);
    assert_contains(result.err, why);
    assert_unharmed(lab);
}

static void the_first_sample_is_already_useful(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    jvm_do(lab, "gc");
    jvm_do(lab, "stick");
    json_t *sample = sample_of(lab);
    assert_int_equal(number_at(sample, "gc/count"), 1);
    assert_true(number_at(sample, "gc/pause_ns") > 0);
    assert_contains(string_at(sample, "about/reasons/note"), "System.gc()");
    assert_non_null(ROW(sample, "locks", "class", "ReentrantLock", "holder", "hog 😀"));
    assert_non_null(ROW(sample, "threads", "name", "stuck on monitor", "state", "blocked"));
}

static void a_process_that_is_no_jvm_is_not_signalled(UNUSED void **state)
{
    /* It has a JVM's name, and would say so if it got the signal. */
    assert_int_equal(RUN("cp", "/bin/sh", scratch("java")).status, 0);
    struct child *fake =
        START(scratch("java"), "-c", "trap 'echo quit' QUIT; echo ready; read line; exit 0");
    child_expect(fake, "ready");
    assert_refused(fake, "not a HotSpot JVM");
}

static void a_jvm_that_is_still_starting_is_waited_for(UNUSED void **state)
{
    for (int round = 0; round < 8; round++) {
        const char *flags = round % 2 ? "-XX:+PerfDisableSharedMem" : round % 4 ? "-Xrs" : "";
        struct child *lab = START("sh", "-c", jvm_command("", flags));
        UNTIL(strcmp(file_text(textf("/proc/%d/comm", lab->pid)), "java\n") == 0);
        usleep(round / 2 * 8000);
        assert_attached(lab);
    }
}

static void reduced_signals_need_no_signal(UNUSED void **state)
{
    assert_attached(jvm_start("-Xrs"));
}

static struct child *without_socket(struct child *lab)
{
    const char *path = textf("/tmp/.java_pid%d", lab->pid);
    UNTIL(unlink(path) == 0);
    return lab;
}

static void reduced_signals_and_no_socket_fall_back(UNUSED void **state)
{
    assert_falls_back(without_socket(jvm_start("-Xrs")), "-Xrs");
}

static void a_socket_that_was_cleaned_away_prints_nothing(UNUSED void **state)
{
    struct child *lab = without_socket(jvm_start("-XX:+StartAttachListener"));
    if (jvm_release() >= 17)
        assert_attached(lab);
    else
        assert_falls_back(lab, "removed from /tmp");
}

static void disabled_attach_falls_back(UNUSED void **state)
{
    assert_falls_back(jvm_start("-XX:+DisableAttachMechanism"), "DisableAttachMechanism");
    assert_falls_back(jvm_start("-XX:+DisableAttachMechanism -Xrs"), "DisableAttachMechanism");
}

static void disabled_attach_is_found_without_counters(UNUSED void **state)
{
    file_write(scratch("flags"), "+DisableAttachMechanism\r\n");
    assert_refused(jvm_start("-XX:+PerfDisableSharedMem -XX:+DisableAttachMechanism"), "Disable");
    assert_refused(
        jvm_start_as("env JAVA_TOOL_OPTIONS=-XX:+DisableAttachMechanism", "-XX:-UsePerfData"),
        "DisableAttachMechanism");
    assert_refused(jvm_start(textf("-XX:-UsePerfData -XX:Flags=%s", scratch("flags"))),
                   "DisableAttachMechanism");
    file_write(scratch("gone"), "");
    struct child *lab = jvm_start(textf("-XX:-UsePerfData -XX:Flags=%s", scratch("gone")));
    unlink(scratch("gone"));
    assert_refused(lab, "out of sight");
}

static void a_jvm_that_refuses_agents_falls_back(UNUSED void **state)
{
    assert_falls_back(jvm_start("-XX:-EnableDynamicAgentLoading"),
                      "-XX:+EnableDynamicAgentLoading");
}

static void a_stopped_jvm_is_not_signalled(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    kill(lab->pid, SIGSTOP);
    UNTIL(strstr(file_text(textf("/proc/%d/status", lab->pid)), "(stopped)"));
    assert_contains(string_at(sample_of(lab), "about/locks/note"), "stopped");
    kill(lab->pid, SIGCONT);
    assert_unharmed(lab);
}

static void no_inject_follows_the_counters_to_the_end(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    struct child *monitor =
        START(GCTOP, "-b", "-d", "0.1", "--no-inject", "--format", "json", child_pid(lab));
    child_expect(monitor, "uptime_ns");
    for (int i = 0; i < 3; i++)
        jvm_do(lab, "gc");
    assert_false(has_agent(lab));
    child_finish(lab);
    json_t *last = at(parse_lines(child_finish(monitor).out), "-1");
    assert_true(json_is_true(at(last, "final")));
    assert_int_equal(number_at(last, "gc/count"), 3);
    assert_int_equal(number_at(ROW(last, "heaps", "id", "old"), "gc_count"), 3);
    assert_string_equal(string_at(last, "target/settings/collector"), "Serial");
    assert_string_equal(string_at(last, "target/settings/MaxHeapSize"), "67108864");
    assert_contains(string_at(last, "about/reasons/note"), "Last cause: System.gc()");
    assert_contains(string_at(last, "about/phases/note"), "--no-inject");
}

static json_t *eden_from_counters(const struct child *lab)
{
    struct result result =
        RUN(GCTOP, "-b", "-n", "1", "--no-inject", "--format", "json", child_pid(lab));
    return at(ROW(only_sample(result), "heaps", "id", "eden"), "used_bytes");
}

static void eden_is_never_a_stale_zero(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    if (jvm_release() >= 25)
        assert_true(json_is_null(eden_from_counters(lab)));
    else
        UNTIL(json_number_value(eden_from_counters(lab)) > 0);
}

static void a_jvm_with_no_descriptors_is_attached_once_it_has_some(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    assert_int_equal(RUN("prlimit", "--pid", child_pid(lab), "--nofile=3:").status, 0);
    assert_contains(jvm_note(sample_of(lab), "locks"), "file descriptors");
    assert_int_equal(access(textf("/tmp/.attach_pid%d", lab->pid), F_OK), -1);
    assert_int_equal(RUN("prlimit", "--pid", child_pid(lab), "--nofile=256:").status, 0);
    assert_attached(lab);
}

static void a_jvm_is_known_by_its_main_class(UNUSED void **state)
{
    char name[MAX_NAME_BYTES];
    struct child *lab = jvm_start("-Dkey=value");
    assert_true(runtimes_recognise(lab->pid)->identify(lab->pid, name));
    assert_string_equal(name, "Lab");
}

static void monitors_that_come_together_load_one_agent(UNUSED void **state)
{
    struct child *lab = jvm_start(""), *monitors[6];
    for (size_t i = 0; i < 6; i++)
        monitors[i] = start_batch(lab);
    const char *instance = string_at(only_sample(child_finish(monitors[0])), "target/instance");
    for (size_t i = 1; i < 6; i++)
        assert_string_equal(string_at(only_sample(child_finish(monitors[i])), "target/instance"),
                            instance);
    assert_unharmed(lab);
}

static int count_entries(const struct child *lab, const char *folder)
{
    int count = 0;
    for (const char *at = RUN("ls", textf("/proc/%d/%s", lab->pid, folder)).out; *at; at++)
        count += *at == '\n';
    return count;
}

static void attach_and_kill(const struct child *lab, bool wait_for_sample)
{
    struct child *monitor = START(GCTOP, "-b", "--format", "json", child_pid(lab));
    if (wait_for_sample)
        child_expect(monitor, "uptime_ns");
    else
        usleep(random() % 10000);
    kill(monitor->pid, SIGKILL);
    child_finish(monitor);
}

static bool is_at_rest(const struct child *lab)
{
    struct client *client = client_connect(lab->pid);
    double counted_ns =
        number_at(client_poll(client, "{'passive':true}"), "about/locks/counted_ns");
    bool still =
        counted_ns == number_at(client_poll(client, "{'passive':true}"), "about/locks/counted_ns");
    shutdown(client->fd, SHUT_WR);
    assert_null(client_read(client));
    client_close(client);
    return still;
}

static void two_hundred_killed_monitors_leave_nothing_behind(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC -Xint");
    attach_and_kill(lab, true);
    UNTIL(is_at_rest(lab));
    int threads = count_entries(lab, "task"), descriptors = count_entries(lab, "fd");
    for (int i = 1; i < 200; i++)
        attach_and_kill(lab, i % 4);
    UNTIL(is_at_rest(lab) && count_entries(lab, "fd") <= descriptors);
    assert_int_equal(count_entries(lab, "task"), threads);
    assert_unharmed(lab);
}

static void run_loads_the_agent_at_the_start(UNUSED void **state)
{
    /* A prefix with a space in it, and a JVM that could not be attached to. */
    const char *prefix = scratch("my tools");
    assert_int_equal(RUN("install", "-D", GCTOP, textf("%s/bin/gctop", prefix)).status, 0);
    assert_int_equal(RUN("install", "-D", built(AGENT), textf("%s/" AGENT, prefix)).status, 0);
    setenv("JAVA_TOOL_OPTIONS", "-XX:+UseParallelGC", 1);
    const char *run = textf("'%s/bin/gctop' run --agent jvm --", prefix);
    struct child *lab = jvm_start_as(textf("%s %s", run, run), "-XX:+DisableAttachMechanism");
    assert_string_equal(string_at(client_connect(lab->pid)->hello, "settings/collector"),
                        "Parallel");
    const char *picked_up = strstr(file_text(lab->err_path), "-agentpath");
    assert_null(strstr(picked_up + 1, "-agentpath"));
    assert_attached(lab);
}

static void a_short_job_is_counted_whole(UNUSED void **state)
{
    struct result result =
        RUN(GCTOP, "-b", "--format", "json", "--agent", "jvm", "--", jvm_java(), "-XX:+UseSerialGC",
            "-cp", jvm_classes(), "Lab", "gc", "monitor", "gc");
    assert_int_equal(result.status, 0);
    json_t *last = at(parse_lines(result.out), "-1");
    assert_true(json_is_true(at(last, "final")));
    assert_int_equal(number_at(ROW(last, "reasons", "reason", "System.gc()"), "count"), 2);
    assert_true(number_at(ROW(last, "locks", "class", "Lab$Ledger"), "wait_ns") >= 290e6);
}

static void a_runtime_of_java_base_alone_still_gives_causes(UNUSED void **state)
{
    const char *jlink =
        textf("$(dirname \"$(readlink -f \"$(command -v '%s')\")\")/jlink", jvm_java());
    assert_int_equal(
        RUN("sh", "-c",
            textf("\"%s\" --add-modules java.base --output '%s'", jlink, scratch("jre")))
            .status,
        0);
    struct child *lab =
        START(scratch("jre/bin/java"), "-XX:+UseSerialGC", "-cp", jvm_classes(), "Lab");
    child_expect(lab, "ready");
    assert_int_equal(RUN(ATTACH, child_pid(lab)).status, 0);
    struct client *client = client_connect(lab->pid);
    UNTIL(strstr(string_at(client_poll(client, "{}"), "about/threads/note"), "java.management"));
    jvm_do(lab, "gc");
    jvm_do(lab, "lock");
    json_t *snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(ROW(snapshot, "reasons", "reason", "System.gc()"), "count"), 1);
    assert_non_null(ROW(snapshot, "locks", "class", "ReentrantLock"));
    assert_contains(string_at(snapshot, "about/phases/note"), "jdk.management");
}

/* The rest need root. */

/* In namespaces of its own, as another user, with a /tmp that has only the JDK and the classes. */
static struct child *start_contained(const char *tmp_options, const char *flags)
{
    if (geteuid() != 0 || RUN("unshare", "--mount", "--pid", "--fork", "true").status != 0)
        skip();
    const char *script =
        textf("java=$(readlink -f \"$(command -v '%s')\") && exec 5<\"${java%%/bin/java}\" 6<'%s' "
              "7<'%s' && "
              "mount -t tmpfs -o mode=1777%s tmpfs /tmp && mkdir /tmp/jdk /tmp/classes && "
              "mount -c --bind /proc/self/fd/5 /tmp/jdk && mount -c --bind /proc/self/fd/6 "
              "/tmp/classes && "
              "mount -c -t tmpfs tmpfs /proc/self/fd/7 && cd /tmp && exec 5<&- 6<&- 7<&- " AS_NOBODY
              " /tmp/jdk/bin/java -cp /tmp/classes %s Lab",
              jvm_java(), jvm_classes(), built("lib/gctop"), tmp_options, flags);
    struct child *outer =
        START("unshare", "--mount", "--pid", "--mount-proc", "--kill-child", "sh", "-c", script);
    child_expect(outer, "ready");
    return outer;
}

static struct child inner_of(const struct child *outer)
{
    const char *children = file_text(textf("/proc/%d/task/%d/children", outer->pid, outer->pid));
    return (struct child){.pid = (pid_t)strtol(children, NULL, 10)};
}

static void root_attaches_to_another_user_in_a_container(UNUSED void **state)
{
    struct child *outer = start_contained("", ""), inner = inner_of(outer);
    assert_non_null(ROW(sample_of(&inner), "threads", "name", "main"));
    const char *left = RUN("ls", "-A", textf("/proc/%d/root/tmp", inner.pid)).out;
    assert_lacks(left, "libgctop");
    assert_lacks(left, ".attach_pid");
    assert_string_equal(child_finish(outer).out, "ready\n");
}

static void a_tmp_that_runs_no_code_falls_back(UNUSED void **state)
{
    struct child *outer = start_contained(",noexec", ""), inner = inner_of(outer);
    assert_contains(string_at(sample_of(&inner), "about/locks/note"), "could not load the agent");
    assert_string_equal(child_finish(outer).out, "ready\n");
}

static void root_follows_no_link_that_the_jvms_user_has_made(UNUSED void **state)
{
    struct child *outer = start_contained("", ""), inner = inner_of(outer);
    const char *tmp = textf("/proc/%d/root/tmp", inner.pid);
    const char *trigger = textf("%s/.attach_pid1", tmp),
               *counters = textf("%s/hsperfdata_nobody/1", tmp);
    assert_int_equal(RUN("cp", counters, scratch("secret")).status, 0);
    assert_int_equal(unlink(counters) | symlink(scratch("secret"), counters) |
                         symlink(scratch("victim"), trigger),
                     0);
    assert_int_equal(lchown(counters, 65534, 65534) | lchown(trigger, 65534, 65534), 0);
    struct result result = RUN(GCTOP, "-b", "-n", "1", "--agent", "jvm", child_pid(&inner));
    assert_int_equal(result.status, 1);
    assert_string_equal(result.out, "");
    assert_int_equal(access(scratch("victim"), F_OK), -1);
    assert_string_equal(child_finish(outer).out, "ready\n");
}

static void a_trigger_of_another_user_stops_the_signal(UNUSED void **state)
{
    struct child *outer = start_contained("", ""), inner = inner_of(outer);
    const char *trigger = textf("/proc/%d/root/tmp/.attach_pid1", inner.pid);
    file_write(trigger, "");
    assert_int_equal(chown(trigger, 12345, 12345), 0);
    assert_contains(string_at(sample_of(&inner), "about/locks/note"), "another user");
    assert_string_equal(child_finish(outer).out, "ready\n");
}

int main(void)
{
    const struct jvm_test all[] = {
        {TEST(the_first_sample_is_already_useful)},
        {TEST(a_process_that_is_no_jvm_is_not_signalled), .from = 17, .to = 17},
        {TEST(a_jvm_that_is_still_starting_is_waited_for)},
        {TEST(reduced_signals_need_no_signal)},
        {TEST(reduced_signals_and_no_socket_fall_back)},
        {TEST(a_socket_that_was_cleaned_away_prints_nothing)},
        {TEST(disabled_attach_falls_back)},
        {TEST(disabled_attach_is_found_without_counters)},
        {TEST(a_jvm_that_refuses_agents_falls_back), .from = 11},
        {TEST(a_stopped_jvm_is_not_signalled)},
        {TEST(no_inject_follows_the_counters_to_the_end)},
        {TEST(eden_is_never_a_stale_zero)},
        {TEST(a_jvm_with_no_descriptors_is_attached_once_it_has_some)},
        {TEST(a_jvm_is_known_by_its_main_class)},
        {TEST(monitors_that_come_together_load_one_agent)},
        {TEST(two_hundred_killed_monitors_leave_nothing_behind)},
        {TEST(run_loads_the_agent_at_the_start)},
        {TEST(a_short_job_is_counted_whole)},
        {TEST(a_runtime_of_java_base_alone_still_gives_causes), .from = 17, .to = 17},
        {TEST(root_attaches_to_another_user_in_a_container)},
        {TEST(a_tmp_that_runs_no_code_falls_back)},
        {TEST(root_follows_no_link_that_the_jvms_user_has_made)},
        {TEST(a_trigger_of_another_user_stops_the_signal)},
    };
    return JVM_RUN_TESTS(all);
}
