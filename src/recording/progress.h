#ifndef RECORDING_PROGRESS_H
#define RECORDING_PROGRESS_H

/* Told often, during long work, what share of it is done, from 0 to 1. */
struct progress {
    void (*tell)(void *context, double done);
    void *context;
};

#endif
