#include <string.h>
#include <unistd.h>

#include "src/recording/recorder.h"
#include "src/recording/recording.h"
#include "ui/cli/commands.h"
#include "ui/cli/session.h"
#include "ui/format/text.h"

/* The busiest threads of a pool change with every sample, so their rows cost the most to keep. */
enum { DEFAULT_ROWS = 10, DEFAULT_THREAD_ROWS = 3 };

struct record {
    struct recorder *recorder;
    const struct query *query;
    bool failed;
};

static void stop_recording(struct session *session, const struct problem *problem)
{
    struct record *record = session->context;
    bool reader_has_gone = strstr(problem->text, strerror(EPIPE));
    record->failed = true;
    text_fail(1, "%s", problem->text);
    if (!reader_has_gone) {
        session_fail(session);
        return;
    }
    if (source_command_runs(session->source))
        text_fail(0, "the output's reader has gone, so %s is being ended",
                  session->source->settings.command[0]);
    session_end(session, 1);
}

static void on_sample(struct session *session, struct feed *feed)
{
    struct record *record = session->context;
    struct selections selections = source_selections(record->query, feed->latest->schema);
    struct problem problem;
    if (!recorder_add(record->recorder, feed->latest, &selections, &problem))
        stop_recording(session, &problem);
}

static int record(struct options *options)
{
    const char *path = options->output, *target = options->source.target;
    struct problem problem;
    if (!path || !(target || options->source.command))
        return text_fail(EXIT_USAGE,
                         "record needs a file and a target: gctop record -o FILE TARGET");
    if (recording_is_named_by(target))
        return text_fail(EXIT_USAGE, "%s is a file; record needs a pid, a socket or -- CMD",
                         target);
    bool to_output = strcmp(path, "-") == 0;
    if (to_output && isatty(STDOUT_FILENO))
        return text_fail(EXIT_USAGE, "a recording is compressed; send it to a file or a pipe");

    struct record record = {
        .recorder = recorder_open(path, options->overwrite ? RECORDER_OVERWRITE : RECORDER_APPEND,
                                  options->max_bytes, &problem),
        .query = &options->query};
    if (!record.recorder)
        return text_fail(1, "%s", problem.text);
    if (recorder_inherited(record.recorder))
        text_fail(0, "adding to %s; --overwrite would replace it", path);
    if (options->source.command)
        recorder_from_start(record.recorder);
    if (!options_given(options, "limit")) {
        query_limit(&options->query, DEFAULT_ROWS);
        options->query.limits[TABLE_THREADS] = DEFAULT_THREAD_ROWS;
    }
    options->query.every_order = true;
    options->source.output = to_output ? OUTPUT_TO_STDERR : OUTPUT_UNTOUCHED;
    struct session session = {.sample = on_sample, .context = &record};
    int status = session_run(&session, &options->source);
    if (recorder_close(record.recorder, &problem) || record.failed)
        return status;
    return text_fail(1, "%s", problem.text);
}

const struct command record_command = {
    .name = "record",
    .usage = "-o FILE TARGET\tadd its samples to a recording\n",
    .options = TARGET_OPTIONS " count output overwrite max-size sort filter limit ",
    .most_operands = 1,
    .takes_command = true,
    .run = record,
};
