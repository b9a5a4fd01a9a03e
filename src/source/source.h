/*
 * A TARGET as a stream of samples: the one door that every command uses. A source has one feed for
 * each process that it follows. Everything happens on the caller's libuv loop.
 */
#ifndef SRC_SOURCE_SOURCE_H
#define SRC_SOURCE_SOURCE_H

#include <uv.h>

#include "src/base/host.h"
#include "src/model/query.h"

struct source_settings {
    /* One of: a pid or a path; a command to start; neither, for every agent on this machine. */
    const char *target;
    char **command;
    const char *agent;
    enum {
        OUTPUT_UNTOUCHED,
        OUTPUT_TO_STDERR,
        OUTPUT_CAPTURED /* to the `output` event; the command then has no input and no terminal */
    } output;
    const char *cookie_file;
    bool no_inject;

    const struct query *query;
    unsigned interval_ms;
    long count; /* ends after this many samples of one feed, unless 0 */
    /* Outlive the target: wait for it to answer again rather than end. */
    bool persistent;
    /* Of a long recording, give a few hundred samples, the last, and where the advice changes. */
    bool skim;
};

/* How long an answer may take before its feed counts as stalled. */
enum { STALL_S = 2 };

enum feed_state { FEED_CONNECTING, FEED_LIVE, FEED_STALLED, FEED_ENDED };

struct feed {
    struct feed *next;
    struct source *source;
    enum feed_state state;
    unsigned stalled_s;
    pid_t pid;                 /* on this machine, or 0 */
    struct sample *latest;     /* with its rates; NULL until the first */
    struct problem problem;    /* why it ended, or "" if it just did */
    const struct query *query; /* the caller may set one in place of the source's */
    void *user;

    /* The source's own. */
    struct link *link;
    int fd;
    struct schema *schema;
    struct host host;
    struct advisor *advisor;
    bool attaching, asked, ask_again;
    long samples;
    json_int_t last_seq;
};

/* Any may be NULL. They may call source_close. */
struct source_events {
    void (*sample)(void *context, struct feed *feed);
    /* Its state has changed, or it has stalled for another second. */
    void (*changed)(void *context, struct feed *feed);
    /* It is about to be freed. */
    void (*dropped)(void *context, struct feed *feed);
    void (*output)(void *context, const char *bytes, size_t size);
    /*
     * Nothing more will come. `status` is what gctop should exit with, and `problem` what it should
     * say, or NULL.
     */
    void (*done)(void *context, int status, const char *problem);
    /* What share of a recording has been gone through, from 0 to 1; first to open it. */
    void (*progress)(void *context, double done);
};

struct source {
    uv_loop_t *loop;
    struct source_settings settings;
    struct feed *feeds; /* the oldest first */
    int command_status; /* -1 until the command has ended */

    /* The source's own. */
    const struct source_events *events;
    void *context;
    const struct source_kind *kind;
    void *state;
    uv_timer_t timer;
    bool finished;
};

/* Events come later, from the loop. NULL on a problem. */
struct source *source_open(uv_loop_t *loop, const struct source_settings *settings,
                           const struct source_events *events, void *context,
                           struct problem *problem);
/* Polls now, after a change to the query or to `settings.interval_ms`. */
void source_refresh(struct source *source);
/* Ends a command that it started. The loop runs on until that is over. */
void source_close(struct source *source);
/* A new array of what a poll selects: for the query, for advice, and for a recording. */
json_t *source_selections(const struct query *query, const struct schema *schema);
/* What to call a feed in a message: "pid 4242", or the target as the user gave it. */
const char *source_feed_name(const struct feed *feed, char name[static 128]);

#endif
