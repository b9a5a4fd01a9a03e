#include "src/model/encode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/timestamp.h"
#include "src/model/wire.h"

/* How a stamped line ends. Advice is the monitor's word, never the target's. */
#define NO_ADVICE "[]}"

/* Takes over the value. */
static char *dump(json_t *value)
{
    char *text = must(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    json_decref(value);
    return text;
}

char *encode_poll(const struct query *query, const struct selections *selections,
                  const struct row *detail, int64_t since)
{
    json_t *poll = must(
        json_pack("{so sI}", "select", wire_of_selections(selections), "since", (json_int_t)since));
    if (query->recent_limit)
        json_object_set_new(poll, "recent_limit", json_integer((json_int_t)query->recent_limit));
    if (query->passive)
        json_object_set_new(poll, "passive", json_true());
    if (query->deep)
        json_object_set_new(poll, "deep", json_true());
    if (detail)
        json_object_set_new(poll, "detail", wire_of_named_row(detail));
    char *body = dump(poll), *line = must_format("{\"poll\":%s}\n", body);
    free(body);
    return line;
}

static size_t without_trailing_space(const char *line, size_t size)
{
    while (size && isspace((unsigned char)line[size - 1]))
        size--;
    return size;
}

static json_t *stamp_of(int64_t time_ms, const struct row *host, const struct rows *memory)
{
    json_t *parts = memory ? json_array() : NULL;
    if (memory)
        FOR_ROWS (part, memory)
            json_array_append_new(parts, wire_of_row(part));
    return must(json_pack("{ss so so* s[]}", "time", timestamp_of(time_ms).text, "host",
                          wire_of_row(host), "memory", parts, "advice"));
}

/* Our keys go last, where they override any of the same name. A broken line stays broken. */
char *encode_stamped(const char *line, size_t size, int64_t time_ms, const struct row *host,
                     const struct rows *memory)
{
    size = without_trailing_space(line, size);
    if (!size || line[size - 1] != '}')
        return must(strndup(line, size));
    size = without_trailing_space(line, size - 1);
    char *stamp = dump(stamp_of(time_ms, host, memory));
    char *stamped = must_format("%.*s%s%s", (int)size, line,
                                size && line[size - 1] == '{' ? "" : ",", stamp + 1);
    free(stamp);
    return stamped;
}

void encode_advice(struct sample *sample, struct advice_list advice)
{
    advice_clear(&sample->advice);
    sample->advice = advice;
    if (!advice.count)
        return;
    char *text = dump(wire_of_advice(&advice));
    char *line =
        must_format("%.*s%s}", (int)(sample->line_size - strlen(NO_ADVICE)), sample->line, text);
    sample->line = arena_text(&sample->arena, line);
    sample->line_size = strlen(line);
    free(line);
    free(text);
}
