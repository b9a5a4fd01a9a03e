/* What the kinds of source share: the list of feeds, and the events that go to the caller. */
#ifndef SRC_SOURCE_FEEDS_H
#define SRC_SOURCE_FEEDS_H

#include "src/source/kind.h"

#define SOURCE_EMIT(source, event, ...)                                                            \
    do {                                                                                           \
        if ((source)->opened && (source)->events && (source)->events->event)                       \
            (source)->events->event((source)->context, __VA_ARGS__);                               \
    } while (0)

struct feed *feeds_add(struct source *source, pid_t pid);
void feeds_drop(struct feed *feed);
/* The feed of that pid that has not ended, or NULL. */
struct feed *feeds_find(const struct source *source, pid_t pid);
/* Ends the source: nothing is polled or delivered after it. */
void feeds_finish(struct source *source, int status, const char *problem);
/* Finishes if `count` is reached and no answer is still to come. */
void feeds_check_count(struct source *source);
/* Finishes, and returns false, if the query names what this target should have had, and lacks. */
bool feeds_check_query(struct source *source, const struct schema *schema, bool one_of_many);
/* Whether another agent can be connected. The first time that none can, the user is told. */
bool feeds_have_room(struct source *source);
void feeds_notice(struct source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

const struct query *feed_query(const struct feed *feed);
const char *feed_name(const struct feed *feed, char name[static 128]);
void feed_set_state(struct feed *feed, enum feed_state state);
/* Hands on a feed's next sample, which it takes over, with its advice. */
void feed_deliver(struct feed *feed, struct sample *sample);
/* The same, with further advice, which it takes over. */
void feed_deliver_with(struct feed *feed, struct sample *sample, struct advice_list further);
/* The same for a sample that has that already. */
void feed_hand_on(struct feed *feed, const struct sample *sample);
/* Closes the connection, with no event. */
void feed_disconnect(struct feed *feed);

#endif
