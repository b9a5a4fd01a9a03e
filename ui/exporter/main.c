/* What `gctop export` becomes: it follows its targets, and a scrape gets their latest samples. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "src/recording/recording.h"
#include "src/source/names.h"
#include "ui/cli/commands.h"
#include "ui/exporter/http.h"
#include "ui/format/text.h"
#include "ui/print/prometheus.h"

#define DEFAULT_LISTEN "127.0.0.1:9479"

struct exporter {
    struct http http;
    struct source **sources;
    size_t source_count;
    uv_signal_t signals[2];
    bool stopped;
    int status;
};

static struct exported exported_of(struct feed *feed)
{
    const char *target = feed->source->settings.target;
    const char *service = feed->source->service;
    if (!feed->user)
        feed->user = must(calloc(1, sizeof(struct admitted)));
    return (struct exported){.sample = feed->latest,
                             .pid = feed->pid ? feed->pid : schema_pid(feed->latest->schema),
                             .socket = target && !names_is_pid(target) && !*service ? target : NULL,
                             .service = *service ? service : NULL,
                             .answering = feed->state == FEED_LIVE,
                             .admitted = feed->user};
}

static bool is_named(const struct feed *feed)
{
    return feed->source->settings.target && source_stands_for_target(feed);
}

static void write_metrics(void *context, FILE *out)
{
    const struct exporter *exporter = context;
    struct exported *targets = NULL;
    size_t count = 0;
    for (size_t i = 0; i < exporter->source_count; i++) {
        for (struct feed *feed = exporter->sources[i]->feeds; feed; feed = feed->next) {
            /* One that the user named is missed when it ends; one that was found just goes. */
            if (!feed->latest || (feed->state == FEED_ENDED && !is_named(feed)))
                continue;
            targets = must(reallocarray(targets, count + 1, sizeof *targets));
            targets[count] = exported_of(feed);
            targets[count++].ended = feed->state == FEED_ENDED;
        }
    }
    prometheus_print(out, targets, count);
    free(targets);
}

static void stop(struct exporter *exporter, int status)
{
    if (exporter->stopped)
        return;
    exporter->stopped = true;
    exporter->status = status;
    http_stop(&exporter->http);
    while (exporter->source_count)
        source_close(exporter->sources[--exporter->source_count]);
    for (size_t i = 0; i < LENGTH(exporter->signals); i++)
        uv_close((uv_handle_t *)&exporter->signals[i], NULL);
}

static void on_sample(void *context, struct feed *feed)
{
    struct exporter *exporter = context;
    (void)feed;
    http_outdate(&exporter->http);
}

static void on_notice(void *context, const char *text)
{
    (void)context;
    text_fail(0, "%s", text);
}

static void on_changed(void *context, struct feed *feed)
{
    struct exporter *exporter = context;
    http_outdate(&exporter->http);
    /* A fault before the first sample ends a named target's source, which reports it. */
    if (feed->state == FEED_ENDED && *feed->problem.text &&
        (feed->latest || !feed->source->settings.target))
        text_fail(0, "%s", feed->problem.text);
}

static void on_dropped(void *context, struct feed *feed)
{
    struct exporter *exporter = context;
    http_outdate(&exporter->http);
    if (feed->user)
        admitted_clear(feed->user);
    free(feed->user);
    feed->user = NULL;
}

static void on_done(void *context, int status, const char *problem)
{
    if (problem)
        text_fail(status, "%s", problem);
    stop(context, status);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    stop(handle->data, 0);
}

static void follow_targets(struct exporter *exporter, uv_loop_t *loop, struct options *options)
{
    static const struct source_events events = {.sample = on_sample,
                                                .notice = on_notice,
                                                .changed = on_changed,
                                                .dropped = on_dropped,
                                                .done = on_done};
    struct problem problem;
    size_t count = options->operand_count ? options->operand_count : 1;
    options->source.persistent = true;
    options->source.spare_descriptors = exporter->http.max_connections;
    /* The rules choose their own rows, and with any lock come the totals of every class. */
    query_limit(&options->query, 0);
    options->query.limits[TABLE_HEAPS] = FEW_HEAPS;
    options->query.limits[TABLE_LOCKS] = 1;
    for (size_t own = TABLE_AGENT; own < MAX_TABLES; own++)
        options->query.limits[own] = MAX_EXPORTED_ROWS;
    exporter->sources = must(calloc(count, sizeof(struct source *)));
    for (size_t i = 0; i < count && !exporter->stopped; i++) {
        options->source.target = options->operand_count ? options->operands[i] : NULL;
        exporter->sources[i] = source_open(loop, &options->source, &events, exporter, &problem);
        if (exporter->sources[i])
            exporter->source_count++;
        else
            stop(exporter, text_fail(1, "%s", problem.text));
    }
}

static int serve(struct options *options, const struct addrinfo *address)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    struct exporter exporter = {.http = {.metrics = write_metrics, .context = &exporter}};
    struct problem problem;
    uv_loop_t *loop = uv_default_loop();
    signal(SIGPIPE, SIG_IGN);
    if (!http_start(&exporter.http, loop, address, &problem))
        return text_fail(1, "%s", problem.text);
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        uv_signal_init(loop, &exporter.signals[i]);
        exporter.signals[i].data = &exporter;
        uv_signal_start(&exporter.signals[i], on_signal, numbers[i]);
    }
    follow_targets(&exporter, loop, options);
    if (!exporter.stopped)
        text_fail(0, "serving %s", exporter.http.url);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    free(exporter.sources);
    return exporter.status;
}

int main(int argc, char **argv)
{
    struct options options;
    struct problem problem;
    setlocale(LC_CTYPE, "");
    if (!options_parse(&options, argc, argv, export_command.options, &problem))
        return text_fail(EXIT_USAGE, "%s; see gctop --help", problem.text);
    if (options.query.passive && options.query.deep)
        return text_fail(EXIT_USAGE, "--passive switches no probe on, so it cannot go with --deep");
    if (options.source.tree == TREE_ALWAYS && !options.operand_count)
        return text_fail(EXIT_USAGE, "--tree needs the pid or the name of each service");
    for (int i = 0; i < options.operand_count; i++)
        if (recording_is_named_by(options.operands[i]))
            return text_fail(EXIT_USAGE, "%s is a file; export serves running programs",
                             options.operands[i]);
    struct addrinfo *address =
        http_resolve(options.listen ? options.listen : DEFAULT_LISTEN, &problem);
    if (!address)
        return text_fail(EXIT_USAGE, "%s", problem.text);
    int status = serve(&options, address);
    freeaddrinfo(address);
    return status;
}
