/* Runs tests/workloads/jvm on the JDK in $GCTOP_TEST_JDK, or else on the `java` in $PATH. */
#ifndef TESTS_SUPPORT_JVM_H
#define TESTS_SUPPORT_JVM_H

#include "tests/support/test.h"

/* A test, and the releases that it applies to. 0 is no bound. */
struct jvm_test {
    struct CMUnitTest test;
    int from, to;
};

#define JVM_RUN_TESTS(tests) jvm_run_tests(tests, sizeof(tests) / sizeof *(tests))
int jvm_run_tests(const struct jvm_test *tests, size_t count);

const char *jvm_java(void);
const char *jvm_classes(void);
/* 8, 17 and so on. */
int jvm_release(void);
/* A command that runs Lab, after `before`, with `flags`. Both are words for the shell. */
const char *jvm_command(const char *before, const char *flags);
/* Starts it, and waits until it is ready. */
struct child *jvm_start_as(const char *before, const char *flags);
struct child *jvm_start(const char *flags);
/* Has Lab carry out a word, and returns its answer. */
const char *jvm_do(struct child *lab, const char *word);
/* Loads the agent, connects, and polls once, so that the JVM is watched. */
struct client *jvm_watch(struct child *lab);
/* "METHOD(Lab.java:N)", for the line of Lab.java that ends in this comment. */
const char *jvm_site(const char *method, const char *comment);
/* Polls passively until the agent has switched its probes off. */
void jvm_await_rest(struct client *client);
/* The first row of a table whose `key` has this text in it, or NULL. */
json_t *jvm_row_containing(json_t *snapshot, const char *table, const char *key, const char *text);
/* A table's note, or "". */
const char *jvm_note(json_t *snapshot, const char *table);
/* The path of one of the JDK's other programs, such as "jcmd". */
const char *jvm_tool(const char *name);
/* The value of a gauge; the test fails if there is none. */
double jvm_gauge(json_t *snapshot, const char *name);

#endif
