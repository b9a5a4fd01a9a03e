#include "tests/support/steady.h"

#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The JVM's heap is fixed and touched, and its compiler the small one, so that its RSS is flat. */
const struct steady steadies[AGENT_COUNT] = {
    [AGENT_PROBE] = {"steady", "gc/count", "\"$BUILD\"/tests/workloads/probe/steady $BARE"},
    [AGENT_ERLANG] = {"erlang", "gc/count",
                      "escript \"$SOURCE\"/tests/workloads/erlang/steady.escript"},
    [AGENT_RUBY] = {"ruby", "gc/count", "ruby \"$SOURCE\"/tests/workloads/ruby/steady.rb"},
    [AGENT_JVM] = {"jvm", "locks/0/wait_ns",
                   "java -Xms16m -Xmx16m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1 "
                   "-cp \"$BUILD\"/tests/workloads/jvm steady"},
    [AGENT_NATIVE] = {"native", "locks/0/tries", "\"$BUILD\"/tests/workloads/native/steady"},
};

#define ERLANG_FLAGS "+S 2:2 +sbwt none +sbwtdcpu none +sbwtdio none"

static struct child *start(const struct steady *steady, const char *const *before,
                           const char *erlang_flags)
{
    const char *argv[32];
    size_t count = 0;
    setenv("BUILD", built(""), 1);
    setenv("SOURCE", test_defer(free, realpath(".", NULL)), 1);
    setenv("BARE", before ? "" : "bare", 1);
    setenv("ERL_FLAGS", erlang_flags, 1);
    setenv("ERL_CRASH_DUMP", scratch("crash.dump"), 1);
    for (; before && before[count]; count++)
        argv[count] = before[count];
    memcpy(argv + count, ARGV("sh", "-c", textf("exec %s", steady->command)), 4 * sizeof *argv);
    struct child *child = child_start(argv);
    child_expect(child, "ready");
    return child;
}

struct child *steady_start(const struct steady *steady, const char *const *before)
{
    return start(steady, before, ERLANG_FLAGS);
}

/* A fixed port is safe in a sandbox, which the callers are in. */
struct child *steady_start_attachable(const struct steady *steady, const char *const *before)
{
    return start(steady, before,
                 ERLANG_FLAGS " -sname steady@localhost -start_epmd false -erl_epmd_port 4370 "
                              "-kernel inet_dist_use_interface {127,0,0,1}");
}

/* The JVM's own: of an agent, and from JDK 21 on of an exit with no descriptor to spare. */
static const char *without_notices(const char *errors)
{
    const char *pattern =
        "^(Picked up JAVA_TOOL_OPTIONS: .*\n|WARNING: .*(agent|serviceability).*\n|"
        "Runtime.exit.7. logging failed: .*\n)*";
    regex_t notices;
    regmatch_t match;
    assert_int_equal(regcomp(&notices, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    assert_int_equal(regexec(&notices, errors, 1, &match, 0), 0);
    regfree(&notices);
    return errors + match.rm_eo;
}

static const char *outcome(struct child *child)
{
    struct result result = child_finish(child);
    return textf("%sstatus %d\n%s", result.out, result.status, without_notices(result.err));
}

void steady_finish(const struct steady *steady, struct child *child)
{
    static char bare_outcomes[AGENT_COUNT][256];
    char *bare = bare_outcomes[steady - steadies];
    const char *watched = outcome(child);
    if (!*bare)
        snprintf(bare, sizeof *bare_outcomes, "%s", outcome(steady_start(steady, NULL)));
    assert_contains(bare, "done\nstatus 7\n");
    assert_string_equal(watched, bare);
}

static bool has_grown(const struct steady *steady, const char *line, double *first)
{
    json_t *sample = at(parse_lines(textf("%s\n", line)), "0");
    assert_string_equal(string_at(sample, "target/runtime"), steady->runtime);
    if (!json_is_number(at(sample, steady->figure)) || !at(sample, "threads/0"))
        return false;
    if (*first < 0)
        *first = number_at(sample, steady->figure);
    return number_at(sample, steady->figure) > *first;
}

void steady_watch(const struct steady *steady, const char *const *monitor)
{
    struct child *child = child_start(monitor);
    double first = -1, deadline = test_now() + 60;
    for (const char *line; !has_grown(steady, line = child_expect(child, ""), &first);) {
        if (test_now() > deadline) {
            fprintf(stderr, "%s\n", line);
            fail_msg("that sample has no threads, or its %s is not above %g", steady->figure,
                     first);
        }
    }
    kill(child->pid, SIGTERM);
    child_finish(child);
}
