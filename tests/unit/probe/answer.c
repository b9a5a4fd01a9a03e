#include "tests/unit/probe/answer.h"

#include <stdlib.h>

static json_t *take_line(struct json_writer *out)
{
    json_t *line = test_keep(json_loadb(out->data, out->size, JSON_REJECT_DUPLICATES, NULL));
    json_writer_free(out);
    assert_non_null(line);
    return line;
}

json_t *agent_hello(const struct agent *agent)
{
    struct json_writer out = {0};
    report_hello(agent, &out);
    return take_line(&out);
}

json_t *agent_answer(struct agent *agent, struct reporter *reporter, const char *body)
{
    struct reporter first = {0};
    struct request request;
    struct json_writer out = {0};
    char *line = test_defer(free, json_dumps(parse("{'poll':%s}", body), 0));
    assert_null(request_parse(&request, line, agent->tables));
    report_snapshot(reporter ? reporter : &first, agent, &request, &out);
    report_forget(&first);
    return take_line(&out);
}

double sum_of_field(json_t *rows, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += json_number_value(json_object_get(json_array_get(rows, i), key));
    return sum;
}
