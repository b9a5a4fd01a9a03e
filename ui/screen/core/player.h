/* A recording on the screen: playing it, stepping through it, and saving live history as one. */
#ifndef UI_SCREEN_CORE_PLAYER_H
#define UI_SCREEN_CORE_PLAYER_H

#include "ui/screen/core/state.h"

/* Sets `screen->player`. */
bool player_open(struct screen *screen, const char *path, struct problem *problem);
void player_close(struct screen *screen);
/* A new array of `targets` rows, each with its `number`. */
json_t *player_targets(const struct player *player);
/* Plays that target from its start, at one sample an interval. */
void player_choose(struct screen *screen, size_t target);
void player_set_interval(struct screen *screen);
/* Moves by one sample, or by a minute, and pauses. */
void player_step(struct screen *screen, int direction, bool by_minute);
/* Takes "14:03", "14:03:20", "2030-01-31 14:03", "+5m", "-30s" or "50%". */
void player_jump(struct screen *screen, const char *text);
/* How far through the target's samples the one on show is, from 0 to 1. */
double player_share(const struct screen *screen);

/* Writes the history to a new file, and says how that went. */
void player_save_history(struct screen *screen, const char *path);

#endif
