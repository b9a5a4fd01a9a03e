/* An agent that says what the test tells it to. */
#ifndef TESTS_SUPPORT_MOCK_H
#define TESTS_SUPPORT_MOCK_H

#include "tests/support/child.h"

struct mock {
    struct child *child;
    const char *socket, *pid;
};

/*
 * In both texts ' stands for ", $ for the mock's pid, and @N for N times the number of the answer,
 * from 1. So 'uptime_ns':@1000000000 makes every sample a second, whatever the interval.
 * A NULL hello is a usual one.
 */
struct mock *mock_start(const char *hello, const char *snapshot);
/* Changes the answer. While it is "", polls go unanswered. */
void mock_say(const struct mock *mock, const char *snapshot);
/* Every poll that it has had, one a line. */
const char *mock_polls(const struct mock *mock);

#endif
