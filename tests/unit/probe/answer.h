/* Polls a struct agent directly, with no server between. */
#ifndef TESTS_PROBE_ANSWER_H
#define TESTS_PROBE_ANSWER_H

#include "runtime/probe/server/report.h"
#include "tests/support/test.h"

json_t *agent_hello(const struct agent *agent);
/* The snapshot for {"poll":BODY}, with ' for ". `reporter` is NULL for a first poll. */
json_t *agent_answer(struct agent *agent, struct reporter *reporter, const char *body);
/* The sum of a field over an array of rows. */
double sum_of_field(json_t *rows, const char *key);

#endif
