/* Moving about in a recording. source.h describes these. */
#ifndef SRC_SOURCE_REPLAY_H
#define SRC_SOURCE_REPLAY_H

#include "src/source/state.h"

void replay_seek(struct feed *feed, size_t position);
size_t replay_position_at(const struct feed *feed, int64_t time_ms);
bool replay_find_advice(const struct feed *feed, int direction, size_t *position);
const char *replay_warning(const struct source *source);

#endif
