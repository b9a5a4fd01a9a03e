/* Samples made from JSON text, in which ' may stand for ". They last until the test ends. */
#ifndef TESTS_SUPPORT_SAMPLES_H
#define TESTS_SUPPORT_SAMPLES_H

#include "src/model/sample.h"
#include "tests/support/test.h"

/* From the members of a hello, besides its version. */
const struct schema *schema_of(const char *members);
/* `seconds` is by the monitor's clock. */
const struct sample *sample_of(const struct schema *schema, const struct sample *previous,
                               double seconds, const char *snapshot);
/* Takes over the reference. */
const struct sample *sample_kept(const struct sample *sample);
/* All that a sample has, as JSON, in which what is unknown is null. */
json_t *json_of(const struct sample *sample);

#endif
