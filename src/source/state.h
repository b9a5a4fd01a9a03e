/* A source and its feeds, as its caller and its parts see them. source.h has the functions. */
#ifndef SRC_SOURCE_STATE_H
#define SRC_SOURCE_STATE_H

#include <uv.h>

#include "src/base/host.h"
#include "src/model/query.h"
#include "src/recording/recording.h"
#include "src/runtimes/runtime.h"

struct source_settings {
    /* One of: a pid, a path or a name; a command to start; neither, for every agent on this
     * machine. */
    const char *target;
    char **command;
    const char *agent; /* for a command, the one to load; for a process, the one way in */
    /* Whether the target's descendants are followed too, and added up. */
    enum { TREE_FOR_A_NAME, TREE_NEVER, TREE_IF_WORKERS, TREE_ALWAYS } tree;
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
    /* Play a recording at one sample an interval, from where source_seek says. */
    bool paced;
    /* How many descriptors the caller needs for itself, which agents must not use up. */
    unsigned spare_descriptors;
};

/* How long an answer may take before its feed counts as stalled. */
enum { STALL_S = 2 };

enum feed_state { FEED_CONNECTING, FEED_LIVE, FEED_STALLED, FEED_ENDED };

struct feed {
    struct feed *next;
    struct source *source;
    enum feed_state state;
    unsigned stalled_s;
    pid_t pid;                   /* on this machine, or 0 */
    const struct sample *latest; /* with its rates; NULL until the first */
    long samples;                /* how many it has delivered */
    struct problem problem;      /* why it ended, or "" if it just did */
    const char *note;            /* why a better way in was not taken, or "" */
    const struct query *query;   /* the caller may set one in place of the source's */
    void *user;
    bool is_sum; /* of a tree, whose root `pid` is */
    /* In a recording: the process, and which of its samples `latest` is. NULL if it is live. */
    const struct recorded_target *recorded;
    size_t position;

    /* The source's own. */
    struct link *link;
    int fd;
    const struct schema *schema;
    struct host host;
    struct memory_table *memory;
    struct advisor *advisor;
    struct entry *entry;
    struct restart {
        pid_t from, to;
        uint64_t shown_until_ms; /* by the loop's clock, from its first sample on */
    } restart;
    bool attaching, asked, ask_again;
    int64_t peer_cpu_ns; /* when the wait for an answer was a second old */
    int64_t last_seq;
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
    /* After a jump in a recording: the next sample does not follow the one before. */
    void (*rewound)(void *context, struct feed *feed);
    /* Something that the user should know, and that does not end the source. */
    void (*notice)(void *context, const char *text);
};

struct source {
    uv_loop_t *loop;
    struct source_settings settings;
    struct feed *feeds;           /* the oldest first */
    int command_status;           /* -1 until the command has ended */
    struct feed *sum;             /* of a live tree, or NULL */
    char service[MAX_NAME_BYTES]; /* the name of a named target or of a tree, or "" */
    /* The target, if it is a name that several processes have: see source_is_a_list. */
    const char *ambiguous_name;

    /* The source's own. */
    const struct source_events *events;
    void *context;
    const struct source_kind *kind;
    void *state;
    struct launch *launch; /* of the command */
    struct summing *summing;
    /* Called when a member of a tree has given a sample, or has stopped giving them. */
    void (*on_member)(struct feed *member, bool has_sample, const struct sample *previous);
    bool has_recorded_sum;
    uint64_t opened_ms;
    uv_timer_t timer;
    bool opened, finished, paused, sampling_stopped, short_of_descriptors;
};

#endif
