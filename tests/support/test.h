/*
 * What every test program includes. TEST() gives a test a scratch folder, which is also its
 * GCTOP_DIR; afterwards it ends the children that the test started, restores the environment and
 * frees every string and JSON value that these helpers returned. Tests run in the source root.
 */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "tests/support/child.h"
#include "tests/support/client.h"

#define TEST(function) cmocka_unit_test_setup_teardown(function, test_setup, test_teardown)
#define UNUSED __attribute__((unused))

/* Runs the tests, or those that match the pattern in $TEST, such as "*fork*". */
#define RUN_TESTS(tests) (test_choose(), cmocka_run_group_tests(tests, NULL, NULL))

/* Waits for a condition, and fails the test if it is still false after a minute. */
#define UNTIL(condition)                                                                           \
    for (double deadline_ = test_now() + 60; !(condition);)                                        \
    test_pause(deadline_, #condition, __FILE__, __LINE__)

#define assert_contains(text, part) test_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) test_contains(text, part, false, __FILE__, __LINE__)
/* That a value is within `share` (0.05 for 5%) of the expected one. */
#define assert_near(value, expected, share) test_near(value, expected, share, __FILE__, __LINE__)

int test_setup(void **state);
int test_teardown(void **state);
void test_choose(void);
double test_now(void);
void test_pause(double deadline, const char *what, const char *file, int line);
void test_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void test_near(double value, double expected, double share, const char *file, int line);

/* Calls `release` on the thing as the test ends, the latest first. Returns the thing. */
void *test_defer(void (*release)(void *), void *thing);
json_t *test_keep(json_t *value);

char *textf(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A path in the scratch folder, and one in the build folder, such as "bin/gctop". */
char *scratch(const char *name);
char *built(const char *name);
/* A file's contents; "" if it cannot be read. */
char *file_text(const char *path);
void file_write(const char *path, const char *text);

/* Parses JSON, in which ' may stand for ". */
json_t *parse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The JSON lines of a text, as an array. */
json_t *parse_lines(const char *text);
/* The value at a path such as "gc/count" or "heaps/0/name"; index -1 is the last. NULL if none. */
json_t *at(json_t *value, const char *path);
/* The same, but the test fails unless it is a number, or a string. */
double number_at(json_t *value, const char *path);
const char *string_at(json_t *value, const char *path);
/* The first row with the given strings, or NULL: ROW(snapshot, "locks", "class", "db"). */
#define ROW(snapshot, table, ...) row_with(at(snapshot, table), (const char *[]){__VA_ARGS__, NULL})
json_t *row_with(json_t *rows, const char *const *keys_and_values);

#endif
