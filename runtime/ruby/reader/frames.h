/* Names one frame of a Ruby stack: "Store#sweep (app/store.rb:12)", or "Kernel#sleep" if it is C.
 */
#ifndef RUBY_READER_FRAMES_H
#define RUBY_READER_FRAMES_H

#include "runtime/ruby/reader/memory.h"

enum { MAX_FRAME_BYTES = 400 };

/* The start of a control frame, which is the same in every version. */
struct control_frame {
    uint64_t pc, sp, iseq, self, environment;
};

struct frame_name {
    char text[MAX_FRAME_BYTES];
    bool in_library;
    bool has_line; /* one that is worth naming as a site */
};

/* What the frame's name depends on, besides its `pc`. 0 if it has no name. */
uint64_t frame_code(const struct ruby_vm *vm, const struct control_frame *frame);
bool frame_name(const struct ruby_vm *vm, const struct control_frame *frame, uint64_t code,
                struct frame_name *name);

#endif
