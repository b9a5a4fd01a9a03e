/* Moving through time: in a live target's history, and in a recording. */
#ifndef UI_SCREEN_CORE_PLAYBACK_H
#define UI_SCREEN_CORE_PLAYBACK_H

#include "ui/screen/core/state.h"

#define END_OF_RECORDING "This is the end of the recording; [ and t go back."

/* Whether the target that is being watched is a recorded one. */
bool playback_is_recorded(const struct screen *screen);
/* How far through a recorded target the sample on show is, from 0 to 1. */
double playback_share(const struct screen *screen);

void playback_toggle_pause(struct screen *screen);
/* Moves by one sample, or by a minute, and pauses. */
void playback_step(struct screen *screen, int direction, bool by_minute);
/* Moves to the next or the previous moment at which advice fired, and pauses. */
void playback_find_advice(struct screen *screen, int direction);
/* For a recording: pauses on the sample that is nearest to a time. */
void playback_go_to(struct screen *screen, int64_t time_ms);
/* The same by a text, such as "14:03", "14:03:20", "2030-01-31 14:03", "+5m", "-30s" or "50%". */
void playback_jump(struct screen *screen, const char *text);

#endif
