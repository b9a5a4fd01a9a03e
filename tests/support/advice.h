/* Raising advice with a real program, and trying its remedy. Commands are words for the shell. */
#ifndef TESTS_SUPPORT_ADVICE_H
#define TESTS_SUPPORT_ADVICE_H

#include "tests/support/test.h"

/* The report on a job that runs to its end. */
json_t *advice_report(const char *options, const char *command);
/* A rule's advice in a report or a sample; the test fails if there is none. */
json_t *advice_of(json_t *sample, const char *rule);
/* Starts `gctop -b` on a program that goes on until the test ends. */
struct child *advice_watch(const char *options, const char *command);
/* Waits for a sample in which the rule speaks, and returns what it says. */
json_t *advice_await(struct child *monitor, const char *rule);
/* That a program gets no advice in any of its first samples. */
void advice_expect_none(const char *options, const char *command);
/* How many collections a report has of this kind and reason; NULL is any. */
double advice_collections(json_t *report, const char *kind, const char *reason);
/* Fails unless a count has fallen by at least half. */
void advice_halved(const char *remedy, double before, double after);

#endif
