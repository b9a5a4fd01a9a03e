/* The source line of an instruction. */
#ifndef RUBY_READER_LINES_H
#define RUBY_READER_LINES_H

#include "runtime/ruby/reader/memory.h"

/* `body` is a copy of the method's body, and `pc` is its frame's. 0 if the line is not known. */
int ruby_line(const struct ruby_vm *vm, const char *body, uint64_t pc);

#endif
