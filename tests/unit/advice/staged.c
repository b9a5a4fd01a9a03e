#include "tests/unit/advice/staged.h"

#include <stdlib.h>
#include <string.h>

#include "src/advice/advisor.h"
#include "src/analysis/period.h"
#include "src/base/timestamp.h"
#include "src/model/decode.h"
#include "src/model/wire.h"
#include "src/runtimes/runtimes.h"
#include "tests/support/samples.h"

static struct {
    const struct schema *schema;
    const struct sample *latest;
    struct advisor *lately, *whole;
    struct period *period;
} target;

static void end(void *nothing UNUSED)
{
    advisor_free(target.lately);
    advisor_free(target.whole);
    sample_release(target.latest);
    if (target.period)
        sample_release(period_close(target.period));
    memset(&target, 0, sizeof target);
}

void begin(const char *hello_fields)
{
    end(NULL);
    test_defer(end, NULL);
    target.schema = schema_of(textf("'pid':1,%s", hello_fields));
    target.lately = advisor_new(ADVICE_LATELY, runtimes_rules(target.schema->runtime));
    target.whole = advisor_new(ADVICE_SINCE_FIRST, runtimes_rules(target.schema->runtime));
}

json_t *show(double second, const char *fields)
{
    char *line = json_dumps(parse("{'uptime_ns':%.0f,'time':'%s',%s}", second * 1e9,
                                  timestamp_of((int64_t)(1000 * (1 + second))).text, fields),
                            0);
    struct sample *sample =
        decode_sample(target.schema, line, strlen(line), target.latest, &(struct problem){0});
    free(line);
    assert_non_null(sample);
    sample->advice = advisor_review(target.lately, sample, target.latest);
    target.period = target.period ? target.period : period_new(false, false);
    if (period_takes(target.period, sample))
        period_add(target.period, sample,
                   advisor_review(target.whole, sample, period_last(target.period)));
    sample_release(target.latest);
    target.latest = sample;
    return test_keep(wire_of_advice(&sample->advice));
}

json_t *report(void)
{
    const struct sample *totals = sample_kept(period_close(target.period));
    target.period = NULL;
    return test_keep(wire_of_advice(&totals->advice));
}
