/* What the kinds of source have to do, and what they share. */
#ifndef SRC_SOURCE_SOURCE_KIND_H
#define SRC_SOURCE_SOURCE_KIND_H

#include "src/source/source.h"

struct source_kind {
    bool (*start)(struct source *source, struct problem *problem);
    /* At each interval, before the feeds are polled. */
    void (*tick)(struct source *source);
    void (*feed_ended)(struct source *source, struct feed *feed);
    /* Frees `state`, at once or from the loop, as `source` goes. Also after a failed start. */
    void (*stop)(struct source *source);
};

extern const struct source_kind single_source, command_source, machine_source, replay_source;

struct feed *source_add_feed(struct source *source, pid_t pid);
void source_drop_feed(struct source *source, struct feed *feed);
/* The feed of that pid that has not ended, or NULL. */
struct feed *source_find_feed(const struct source *source, pid_t pid);
/* Hands on a feed's next sample, which it takes over, with its rates. */
void source_deliver(struct feed *feed, struct sample *sample);
void source_set_state(struct feed *feed, enum feed_state state);
void source_finish(struct source *source, int status, const char *problem);
/* Finishes if `count` is reached and no answer is still to come. */
void source_check_count(struct source *source);
/* Finishes, and returns false, if the query sorts by a field that this target should have had. */
bool source_check_sort(struct source *source, const struct schema *schema, bool one_of_many);

/* Speaks the protocol for a feed on a connected descriptor, which it takes over. */
void feed_connect(struct feed *feed, int fd);
void feed_poll(struct feed *feed);
/* Closes the connection and says nothing. */
void feed_disconnect(struct feed *feed);

#endif
