/*
 * A TARGET as a stream of samples, live or recorded: the one interface that every command uses. A
 * source has one feed for each process that it follows. All of it runs on the caller's libuv loop.
 */
#ifndef SRC_SOURCE_SOURCE_H
#define SRC_SOURCE_SOURCE_H

#include "src/source/state.h"

/* NULL on a problem. Events come later, from the loop, but for the progress of a paced recording.
 */
struct source *source_open(uv_loop_t *loop, const struct source_settings *settings,
                           const struct source_events *events, void *context,
                           struct problem *problem);
/* Polls now, after a change to the query or to `settings.interval_ms`. */
void source_refresh(struct source *source);
/* Ends a command that it started. The loop runs on until that is over. */
void source_close(struct source *source);

/* Whether a command that it started, or a descendant that was told to end, still runs. */
bool source_command_runs(const struct source *source);
/* SIGTERM to the command and then to its descendants; SIGKILL to all of them. Events go on. */
void source_terminate_command(struct source *source);
void source_kill_command(struct source *source);
/* Stops sampling, and leaves the command to run to its end. `done` then gives its status. */
void source_stop_sampling(struct source *source);

/*
 * For a feed of a paced recording. It becomes the one that plays, and the samples up to `position`
 * are delivered before this returns: those that are missing, or after `rewound` a few for graphs.
 */
void source_seek(struct feed *feed, size_t position);
size_t source_position_at(const struct feed *feed, int64_t time_ms);
/* Moves `*position` on or back to where advice began or changed. False if it did nowhere. */
bool source_find_advice(const struct feed *feed, int direction, size_t *position);
/* A recording stands still while it is paused. A live target is sampled all the same. */
void source_pause(struct source *source, bool paused);
/* What the user should know of a recording that was cut short or is damaged, or NULL. */
const char *source_warning(const struct source *source);

/*
 * Whether it is there to be picked from: the whole machine; or, if it is paced, the processes that
 * have the name that was given as its target, where several have.
 */
bool source_is_a_list(const struct source *source);
bool source_has_sum(const struct source *source);
/* False for a tree's member, which its sum stands for; under TREE_NEVER, for a recorded sum. */
bool source_stands_for_target(const struct feed *feed);
/* Feeds are numbered from 0, in their order. NULL if there are fewer. */
struct feed *source_feed_numbered(const struct source *source, size_t number);
/* What to call a feed in a message: "pid 4242", or the target as the user gave it. */
const char *source_feed_name(const struct feed *feed, char name[static 128]);
/* What a poll selects: for advice, for the query, and for a recording. */
struct selections source_selections(const struct query *query, const struct schema *schema);

#endif
