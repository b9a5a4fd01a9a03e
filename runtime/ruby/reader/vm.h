/*
 * Finds a Ruby's structures, and checks a layout against them before it is believed. No symbol is
 * needed: each structure is known by what it points to.
 */
#ifndef RUBY_READER_VM_H
#define RUBY_READER_VM_H

#include "runtime/ruby/reader/memory.h"

/* 301 for "3.1.2". 0 if it is no version. */
int ruby_parse_version(const char *text);
/* NULL if there is none for this version and processor. */
const struct ruby_layout *ruby_layout_of(int version);
/*
 * Looks through Ruby's static variables, which may come in several ranges, for whichever of
 * `vm->address` and `vm->symbols` is still 0.
 */
void ruby_vm_search(struct ruby_vm *vm, uint64_t start, uint64_t end);
/* Finds `vm->objspace`. Returns NULL, or the part of the VM that does not fit the layout. */
const char *ruby_vm_check(struct ruby_vm *vm);

#endif
