/* What each kind of source has to do. All but `start` are optional. */
#ifndef SRC_SOURCE_KIND_H
#define SRC_SOURCE_KIND_H

#include "src/source/state.h"

struct source_kind {
    bool (*start)(struct source *source, struct problem *problem);
    /* At each interval, before the feeds are polled. */
    void (*tick)(struct source *source);
    void (*feed_ended)(struct source *source, struct feed *feed);
    /* Frees `state`, at once or from the loop, as `source` goes. Also after a failed start. */
    void (*stop)(struct source *source);
};

extern const struct source_kind single_source, service_source, command_source, machine_source,
    replay_source;

#endif
