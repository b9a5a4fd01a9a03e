/* Ruby's objects, as far as names of code and of threads need them. */
#ifndef RUBY_READER_OBJECTS_H
#define RUBY_READER_OBJECTS_H

#include "runtime/ruby/reader/memory.h"

enum { OBJECT_CLASS = 8, OBJECT_DATA = 32, OBJECT_BYTES = 40, MAX_NAME_BYTES = 100 };
enum {
    TYPE_CLASS = 2,
    TYPE_MODULE = 3,
    TYPE_STRING = 5,
    TYPE_ARRAY = 7,
    TYPE_DATA = 12,
    TYPE_INTERNAL = 26
};

static inline unsigned type_of_flags(uint64_t flags)
{
    return flags & 0x1f;
}

/* The functions that write a text leave it empty if they fail. A long string keeps its end. */
bool ruby_string(const struct ruby_vm *vm, uint64_t string, char *text, size_t size);
/* 0 if it is no array, or too short. */
uint64_t ruby_array_entry(const struct ruby_vm *vm, uint64_t array, uint64_t index);
/* The C structure of a typed-data object of this type, such as "VM/thread", or 0. */
uint64_t ruby_data(const struct ruby_vm *vm, uint64_t object, const char *type_name);
/* False for an anonymous or a singleton class. */
bool ruby_class_name(const struct ruby_vm *vm, uint64_t class, char name[static MAX_NAME_BYTES]);
/* `table` is the value of the variable `vm->symbols`. */
bool ruby_id_name(const struct ruby_vm *vm, uint64_t table, uint64_t id,
                  char name[static MAX_NAME_BYTES]);

#endif
