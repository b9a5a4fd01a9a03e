/* The compressed tables of a code object. An instruction is given by its index, in units of two
 * bytes. */
#ifndef PYTHON_CODE_TABLES_H
#define PYTHON_CODE_TABLES_H

#include <stddef.h>
#include <stdint.h>

struct python_table {
    const unsigned char *at, *end;
};

/* From co_linetable: an instruction's line, less the function's first. */
int64_t python_line_offset(struct python_table table, uint64_t instruction);
/* From co_exceptiontable: how many values stay on the stack if that instruction raises; or 0. */
uint64_t python_handler_depth(struct python_table table, uint64_t instruction);

#endif
