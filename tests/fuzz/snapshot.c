/* Any lines as a hello and snapshots, through the model and every printer. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "src/model/baseline.h"
#include "src/model/decode.h"
#include "src/model/encode.h"
#include "src/model/history.h"
#include "ui/print/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void print_all(const struct sample *sample)
{
    static const struct format *const formats[] = {&text_format, &json_format, &csv_format, NULL};
    struct query query;
    char *text;
    size_t size;
    query_init(&query, 5);
    struct printer printer = {.out = open_memstream(&text, &size), .query = &query, .width = 80};
    for (size_t i = 0; formats[i]; i++)
        formats[i]->sample(&printer, sample);
    fclose(printer.out);
    if (memchr(text, '\033', size))
        abort();
    schema_release(printer.headed);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *copy = strndup((const char *)data, size), *rest = copy, *line = strsep(&rest, "\n");
    struct problem problem;
    struct schema *schema = decode_hello(line, strlen(line), &problem);
    struct history *history = history_new(HISTORY_BYTES);
    struct baseline *baseline = NULL;
    struct sample *previous = NULL;
    setlocale(LC_CTYPE, "C.UTF-8");
    for (int64_t time_ms = 1000; schema && (line = strsep(&rest, "\n")); time_ms += 1000) {
        char *stamped = encode_stamped(line, strlen(line), time_ms, NULL, NULL);
        struct sample *sample = decode_sample(schema, stamped, strlen(stamped), previous, &problem);
        free(stamped);
        if (!sample)
            continue;
        history_add(history, sample, previous);
        sample_release(history_sample(history, history_count(history) - 1));
        baseline = baseline ? baseline : baseline_new(sample);
        struct sample *since = baseline_subtract(baseline, sample);
        print_all(since);
        sample_release(since);
        sample_release(previous);
        previous = sample;
    }
    sample_release(previous);
    baseline_free(baseline);
    history_free(history);
    schema_release(schema);
    free(copy);
    return 0;
}
