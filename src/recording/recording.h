/* Reading a recording, in any order. recorder.h writes one; docs/recording.md has the format. */
#ifndef SRC_RECORDING_RECORDING_H
#define SRC_RECORDING_RECORDING_H

#include "src/base/problem.h"
#include "src/model/sample.h"
#include "src/recording/progress.h"
#include "src/recording/recorded_target.h"

struct recording;

/* Whether a TARGET is to be read as a recording: it names a file, and not a pid or a socket. */
bool recording_is_named_by(const char *target);
/* NULL on a problem, which includes a file with no whole sample. `progress` may be NULL. */
struct recording *recording_open(const char *path, const struct progress *progress,
                                 struct problem *problem);
void recording_close(struct recording *recording);
/* What the user should know of a file that was cut short or is damaged, or NULL. */
const char *recording_warning(const struct recording *recording);

/* Targets are numbered from 0 as they first appear, and so are each one's samples. */
size_t recording_target_count(const struct recording *recording);
const struct recorded_target *recording_target(const struct recording *recording, size_t target);
int64_t recording_time_ms(const struct recording *recording, size_t target, size_t number);
size_t recording_nearest(const struct recording *recording, size_t target, int64_t time_ms);
/* A sample with the rates and the advice that it had live, to release. NULL if it is damaged. */
const struct sample *recording_sample(struct recording *recording, size_t target, size_t number,
                                      struct problem *problem);

/*
 * Moves `*number` to the next or the previous sample in which the advice changed and there is some.
 * False if there is none such.
 */
bool recording_find_advice(struct recording *recording, size_t target, int direction,
                           size_t *number);

/* To read straight through: the samples of all targets have positions, in the order of the file. */
size_t recording_length(const struct recording *recording);
size_t recording_target_at(const struct recording *recording, size_t position);
/* A sample with its rates since `before`, an earlier one of the same target, or NULL. */
struct sample *recording_read(struct recording *recording, size_t position,
                              const struct sample *before, struct problem *problem);
/* A number that changes when the rules that give advice do, for far less than a read costs. */
uint64_t recording_advice_mark(struct recording *recording, size_t position);

#endif
