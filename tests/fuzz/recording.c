/* A file is opened as a recording, and its samples go through advice, report, diff and export. */
#include <sys/mman.h>
#include <unistd.h>

#include "src/analysis/compare.h"
#include "src/analysis/period.h"
#include "src/recording/recording.h"
#include "ui/print/prometheus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_totals(struct sample *totals, const struct sample *last)
{
    FILE *sink = fopen("/dev/null", "we");
    struct exported exported = {last, .admitted = json_object()};
    json_decref(compare_figures(totals, last));
    json_decref(compare_settings(totals, last));
    json_decref(compare_advice(totals, last));
    prometheus_print(sink, &exported, 1);
    json_decref(exported.admitted);
    fclose(sink);
}

static void read_target(struct recording *recording, size_t target)
{
    struct problem problem;
    struct period *period = NULL;
    struct sample *last = NULL;
    for (size_t i = 0; i < recording_target(recording, target)->sample_count && i < 40; i++) {
        struct sample *sample = recording_sample(recording, target, i, &problem);
        if (!sample)
            continue;
        if (period)
            period_add(period, sample);
        else
            period = period_new(sample, sample->schema->from_start);
        sample_release(last);
        last = sample;
    }
    struct sample *totals = period ? period_close(period) : NULL;
    if (totals)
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
