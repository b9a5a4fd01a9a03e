#include "tests/support/samples.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/decode.h"
#include "src/model/encode.h"
#include "ui/print/json.h"

static void release_schema(void *schema)
{
    schema_release(schema);
}

static void release_sample(void *sample)
{
    sample_release(sample);
}

static char *as_line(const char *text)
{
    return test_defer(free, json_dumps(parse("%s", text), JSON_COMPACT));
}

const struct schema *schema_of(const char *members)
{
    char *line = as_line(textf("{'gctop':1,%s}", members));
    struct schema *schema = decode_hello(line, strlen(line), &(struct problem){0});
    assert_non_null(schema);
    return test_defer(release_schema, schema);
}

const struct sample *sample_of(const struct schema *schema, const struct sample *previous,
                               double seconds, const char *snapshot)
{
    char *line = as_line(snapshot);
    line =
        test_defer(free, encode_stamped(line, strlen(line), (int64_t)(seconds * 1000), NULL, NULL));
    return sample_kept(decode_sample(schema, line, strlen(line), previous, &(struct problem){0}));
}

const struct sample *sample_kept(const struct sample *sample)
{
    assert_non_null(sample);
    return test_defer(release_sample, (void *)sample);
}

json_t *json_of(const struct sample *sample)
{
    return test_keep(print_json_whole(sample));
}
