/* How to step from a function to its caller on x86-64, from the call frame information. */
#ifndef OUTSIDE_CALL_FRAMES_H
#define OUTSIDE_CALL_FRAMES_H

#include <elfutils/libdwfl.h>

#include "runtime/outside/symbols/segments.h"

/* An address: a register, or the frame's canonical address (the CFA), plus an offset. */
struct frame_place {
    enum { FRAME_LOST, FRAME_UNCHANGED, FRAME_FROM_CFA, FRAME_FROM_SP, FRAME_FROM_BP } base;
    int32_t offset;
};

struct frame_rule {
    struct frame_place cfa, return_address, frame_pointer;
    bool cfa_is_indirect; /* the CFA is stored at that place */
    bool is_signal_frame;
    /* Where the CFA depends on the frame pointer: the function, and bp - sp after its prologue. */
    uint64_t function;
    int32_t frame_bytes; /* -1 if unknown */
};

/* The rules found so far. Zeroed memory is a valid start; free `cache` at the end. */
struct call_frames {
    struct cached_rule *cache;
};

bool call_frames_rule(struct call_frames *frames, Dwfl_Module *module,
                      const struct segments *segments, uint64_t address, struct frame_rule *rule);

#endif
