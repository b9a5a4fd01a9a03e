/* Writing a recording. Each sample is in the file, and readable, when recorder_add returns. */
#ifndef SRC_RECORDING_RECORDER_H
#define SRC_RECORDING_RECORDER_H

#include "src/base/problem.h"
#include "src/model/sample.h"

struct recorder;

enum recorder_mode {
    RECORDER_CREATE, /* the file must be new */
    RECORDER_APPEND, /* it may be a recording already, even a torn one */
    RECORDER_OVERWRITE
};

/*
 * "-" is standard output. Unless `max_bytes` is 0, the file becomes PATH.1 as it reaches half of
 * that. Nothing that is there changes before the first sample. NULL on a problem.
 */
struct recorder *recorder_open(const char *path, enum recorder_mode mode, int64_t max_bytes,
                               struct problem *problem);
/* Says that the targets are followed from their start, so that a report counts from there. */
void recorder_from_start(struct recorder *recorder);
/* How many samples the file had when it was opened. */
size_t recorder_inherited(const struct recorder *recorder);
/*
 * `selections` are those of the poll that the target is answering, or NULL if they vary. After a
 * problem, only recorder_close is left.
 */
bool recorder_add(struct recorder *recorder, const struct sample *sample,
                  const struct selections *selections, struct problem *problem);
/* Gives any earlier problem again. A file that it made and put no sample in is removed. */
bool recorder_close(struct recorder *recorder, struct problem *problem);

#endif
