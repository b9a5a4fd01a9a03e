/* A file is opened as a recording, and its samples go through advice, report, diff and export. */
#include <sys/mman.h>
#include <unistd.h>

#include "src/advice/advisor.h"
#include "src/analysis/period.h"
#include "src/recording/recording.h"
#include "src/runtimes/runtimes.h"
#include "ui/print/diff.h"
#include "ui/print/prometheus.h"
#include "ui/print/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_totals(const struct sample *totals, const struct sample *last)
{
    FILE *sink = fopen("/dev/null", "we");
    struct admitted admitted = {0};
    struct query query;
    query_init(&query, 5);
    struct printer printer = {.out = sink, .query = &query, .width = 80};
    const struct diff_side sides[] = {{.path = "a", .totals = totals},
                                      {.path = "b", .totals = totals}};
    report_print(&printer, totals);
    json_format.sample(&printer, totals);
    diff_print_text(&printer, sides);
    diff_print_json(&printer, sides);
    prometheus_print(sink, &(struct exported){.sample = last, .admitted = &admitted}, 1);
    admitted_clear(&admitted);
    fclose(sink);
}

static void read_target(struct recording *recording, size_t target)
{
    const struct rule_set *rules = runtimes_rules(recording_target(recording, target)->runtime);
    struct advisor *advisor = advisor_new(ADVICE_SINCE_FIRST, rules);
    struct period *period = NULL;
    struct problem problem;
    for (size_t i = 0; i < recording_target(recording, target)->sample_count && i < 40; i++) {
        const struct sample *sample = recording_sample(recording, target, i, &problem);
        if (sample && !period)
            period = period_new(sample->schema->from_start, false);
        if (sample && period_takes(period, sample))
            period_add(period, sample, advisor_review(advisor, sample, period_last(period)));
        sample_release(sample);
    }
    advisor_free(advisor);
    if (!period)
        return;
    const struct sample *last = sample_retain(period_last(period)), *totals = period_close(period);
    use_totals(totals, last);
    sample_release(totals);
    sample_release(last);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int fd = memfd_create("recording", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct recording *recording = write(fd, data, size) == (ssize_t)size
                                      ? recording_open(path, NULL, &(struct problem){""})
                                      : NULL;
    for (size_t target = 0; recording && target < recording_target_count(recording); target++) {
        read_target(recording, target);
        recording_nearest(recording, target, 0);
        recording_advice_mark(recording, target);
    }
    recording_close(recording);
    close(fd);
    return 0;
}
