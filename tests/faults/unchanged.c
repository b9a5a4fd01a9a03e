/*
 * A program does under gctop what it does without it. Each row's script runs bare, under `gctop
 * run` and under `gctop record --`, in a fresh folder, and must give the same status and output.
 */
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/base/problem.h"
#include "tests/support/test.h"

struct row {
    const char *name;
    /* For sh, with $BUILD and $SOURCE set. It must print something. */
    const char *script;
    /* Optional: what the shell that starts gctop does first. */
    const char *before;
};

#define NATIVE "\"$BUILD\"/tests/workloads/native/"
#define SHOW_SIGNALS "exec grep -E '^(Sig(Pnd|Blk|Ign)|ShdPnd)' /proc/self/status"

static const struct row rows[] = {
    {.name = "an exit status", .script = "echo out; echo err >&2; exit 7"},
    {.name = "death by a signal", .script = "echo dying; kill -TERM $$"},
    {.name = "default signals", .script = SHOW_SIGNALS},
    {.name = "ignored signals, as under nohup",
     .before = "trap '' HUP INT QUIT TERM USR1 PIPE XFSZ",
     .script = SHOW_SIGNALS},
    {.name = "blocked signals",
     .before = "set -- env --block-signal=USR2,TERM,CHLD \"$@\"",
     .script = SHOW_SIGNALS},
    {.name = "limits and the umask",
     .before = "ulimit -S -n 300; ulimit -S -s 4096; umask 027",
     .script = "cat /proc/self/limits; umask"},
    {.name = "open descriptors", .before = "exec 7</dev/null", .script = "exec ls /proc/self/fd"},
    {.name = "standard input",
     .before = "echo typed >input; exec <input",
     .script = "cat; grep ^flags /proc/self/fdinfo/0"},
    {.name = "a closed standard input", .before = "exec <&-", .script = "exec ls /proc/self/fd"},
    {.name = "no children but its own",
     .script = "read -r children </proc/$$/task/$$/children; echo \"[$children]\""},
    {.name = "a cleared environment", .script = "env -i sh -c 'echo cleared'"},
    {.name = "a writer to a closed pipe", .script = "(yes; echo $? >&2) | head -n 1"},
    {.name = "Ruby, after a script replaces its variables",
     .script = "RUBYLIB=lib ruby -e 'p 1'; RUBYOPT=-w ruby -e 'p 2'; env -u RUBYLIB ruby -e 'p 3'"},
    {.name = "Ruby's threads, constants, traps and hooks",
     .script =
         "ruby -e 'p Thread.list.size, Object.constants.size, Queue.ancestors, Mutex.ancestors, "
         "%w[INT TERM PROF USR1].map { |name| trap(name, nil) }, TracePoint.stat.size'"},
    {.name = "Ruby as a daemon",
     .script =
         "mkfifo pipe; ruby -e 'Process.daemon(true); File.write(\"pipe\", \"daemon\")'; cat pipe"},
    {.name = "a daemon that outlives its parent",
     .script = "mkfifo pipe; (setsid sh -c 'echo daemon >pipe' &); cat pipe"},
    {.name = "a probe for libraries", .script = NATIVE "transparency probe </dev/null"},
    {.name = "a lock-order report of ThreadSanitizer",
     .script =
         "setarch -R " NATIVE
         "lock_order-tsan invert </dev/null 2>&1 | grep -E '^(SUMMARY| +#0)' | cut -d' ' -f1-6"},
    {.name = "a program built with AddressSanitizer",
     .script = NATIVE "locks-asan forms </dev/null"},
    {.name = "an Erlang node whose script sets its own flags",
     .script = "ERL_AFLAGS=\"-mine 1 $ERL_AFLAGS\" ERL_FLAGS='+S 1' exec erl -noshell -eval "
               "'io:format(\"~p~n\", [{init:get_argument(mine), init:get_plain_arguments(), "
               "nodes(connected)}]), halt(3).' -extra a b"},
    {.name = "an Erlang node that is out of descriptors",
     .script = "ulimit -n 60; exec erl +S 1 -noshell -eval 'io:format(\"go~n\"), timer:sleep(300), "
               "(fun F() -> case file:open(\"/dev/null\", [read, raw]) of {ok, D} -> [D | F()]; _ "
               "-> [] end end)(), "
               "timer:sleep(1100), halt().'"},
    {.name = "an Erlang node that finds its library path overwritten",
     .script = "ERL_LIBS=/none ERL_AFLAGS= exec erl +S 1 -noshell -eval 'io:format(\"ok~n\"), "
               "init:stop(2).'"},
    {.name = "a small limit on file size",
     .script = "ulimit -f 100; " NATIVE "locks forms </dev/null"},
    {.name = "a JVM that archives its classes",
     .script = "echo -XX:ArchiveClassesAtExit=a.jsa >options; java @options -Xlog:disable -version "
               "2>&1 | grep -v ^Picked; ls a.jsa"},
    {.name = "a JVM that dumps a static archive, by a variable",
     .script = "echo java/lang/Object >list; _JAVA_OPTIONS=-Xshare:dump java "
               "-XX:SharedClassListFile=list -XX:SharedArchiveFile=a.jsa -Xlog:disable; ls a.jsa"},
    {.name = "a JVM whose options a script replaces or extends",
     .script = "JAVA_TOOL_OPTIONS=-Xint java -version; JAVA_TOOL_OPTIONS=\"-Xint "
               "$JAVA_TOOL_OPTIONS\" java --version"},
    {.name = "a lost launch variable",
     .script = "env -u GCTOP_NATIVE " NATIVE "transparency codes </dev/null"},
};

/* gctop's own messages, and the JVM's notice of the variable that loads an agent. */
static const char *without_notices(const char *errors)
{
    regex_t notice;
    regmatch_t match;
    assert_int_equal(regcomp(&notice, "^(gctop: |Picked up JAVA_TOOL_OPTIONS: ).*\n",
                             REG_EXTENDED | REG_NEWLINE),
                     0);
    while (regexec(&notice, errors, 1, &match, 0) == 0)
        errors = textf("%.*s%s", (int)match.rm_so, errors, errors + match.rm_eo);
    regfree(&notice);
    return errors;
}

static const char *outcome(const struct row *row, const char *folder, const char *gctop_words)
{
    assert_int_equal(mkdir(scratch(folder), 0700), 0);
    const char *starter = textf("cd \"$1\"; set -- %s sh -c \"$0\"\n%s\nexec \"$@\"", gctop_words,
                                row->before ? row->before : "");
    struct result result = RUN("sh", "-c", starter, row->script, scratch(folder));
    assert_string_not_equal(result.out, "");
    return textf("%s-- status %d, errors:\n%s", result.out, result.status,
                 without_notices(result.err));
}

static void runs_as_it_does_bare(void **state)
{
    const struct row *row = *state;
    setenv("BUILD", built(""), 1);
    setenv("SOURCE", test_defer(free, realpath(".", NULL)), 1);
    const char *bare = outcome(row, "bare", "");
    assert_string_equal(outcome(row, "run", "\"$BUILD\"/bin/gctop run --"), bare);
    assert_string_equal(outcome(row, "record", "\"$BUILD\"/bin/gctop record -o ../recording --"),
                        bare);
}

int main(void)
{
    struct CMUnitTest tests[LENGTH(rows)];
    for (size_t i = 0; i < LENGTH(rows); i++)
        tests[i] = (struct CMUnitTest){.name = rows[i].name,
                                       .test_func = runs_as_it_does_bare,
                                       .setup_func = test_setup,
                                       .teardown_func = test_teardown,
                                       .initial_state = (void *)&rows[i]};
    return RUN_TESTS(tests);
}
