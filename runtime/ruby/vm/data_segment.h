/* Where Ruby's own static variables lie in this process, for finding those that have no symbol. */
#ifndef RUBY_VM_DATA_SEGMENT_H
#define RUBY_VM_DATA_SEGMENT_H

#include <stdint.h>

struct data_segment {
    uintptr_t start, end; /* both 0 if it was not found */
};

struct data_segment data_segment_of_ruby(void);

#endif
