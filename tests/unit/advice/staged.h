/* Shows an advisor made-up snapshots, over spans that no real test could wait for. */
#ifndef TESTS_UNIT_ADVICE_STAGED_H
#define TESTS_UNIT_ADVICE_STAGED_H

#include "tests/support/test.h"

/* Begins a new target, from the members of its hello. */
void begin(const char *hello_fields);
/* The advice on a snapshot with these members, at this second. */
json_t *show(double second, const char *fields);
/* The advice of a report on all that has been shown since `begin`. */
json_t *report(void);

#endif
