#include "runtime/ruby/reader/objects.h"

#include <ctype.h>

enum { FROZEN = 1 << 11, STRING_ON_HEAP = 1 << 13, ARRAY_EMBEDDED = 1 << 13 };
enum { LENGTH_FIELD = 16, STRING_POINTER = 24, ARRAY_POINTER = 32, MAX_STRING_BYTES = 4096 };
/* An operator's id is its number in the table. Any other has four bits of flags below that. */
enum { OPERATOR_IDS = 1024, ID_FLAG_BITS = 4, IDS_A_BLOCK = 512 };

static bool read_object(const struct ruby_vm *vm, uint64_t object, unsigned type,
                        char copy[static OBJECT_BYTES])
{
    return is_address(object) && ruby_read(vm, object, copy, OBJECT_BYTES) &&
           type_of_flags(word_at(copy, 0)) == type;
}

bool ruby_string(const struct ruby_vm *vm, uint64_t string, char *text, size_t size)
{
    char copy[OBJECT_BYTES];
    *text = '\0';
    if (!read_object(vm, string, TYPE_STRING, copy))
        return false;
    uint64_t flags = word_at(copy, 0), length = word_at(copy, LENGTH_FIELD);
    uint64_t bytes = string + vm->layout->code.string_bytes;
    if (flags & STRING_ON_HEAP)
        bytes = word_at(copy, STRING_POINTER);
    else if (vm->layout->code.string_bytes == LENGTH_FIELD)
        length = flags >> 14 & 31; /* 3.1 has no field for it */
    size_t kept = length < size ? length : size - 1;
    bool read =
        length && length <= MAX_STRING_BYTES && ruby_read(vm, bytes + length - kept, text, kept);
    text[read ? kept : 0] = '\0';
    return read;
}

uint64_t ruby_array_entry(const struct ruby_vm *vm, uint64_t array, uint64_t index)
{
    char copy[OBJECT_BYTES];
    if (!read_object(vm, array, TYPE_ARRAY, copy))
        return 0;
    uint64_t flags = word_at(copy, 0);
    bool embedded = flags & ARRAY_EMBEDDED;
    uint64_t length = embedded ? flags >> 15 & 127 : word_at(copy, LENGTH_FIELD);
    uint64_t entries = embedded ? array + LENGTH_FIELD : word_at(copy, ARRAY_POINTER);
    return index < length ? ruby_word(vm, entries + 8 * index) : 0;
}

uint64_t ruby_data(const struct ruby_vm *vm, uint64_t object, const char *type_name)
{
    char copy[OBJECT_BYTES], name[16];
    size_t size = strlen(type_name) + 1;
    if (size > sizeof name || !read_object(vm, object, TYPE_DATA, copy))
        return 0;
    uint64_t type = word_at(copy, vm->layout->threads.data_type);
    return ruby_read(vm, ruby_word(vm, type), name, size) && memcmp(name, type_name, size) == 0
               ? word_at(copy, OBJECT_DATA)
               : 0;
}

static bool is_constant_path(const char *name)
{
    const char *rest = name;
    while (isalnum((unsigned char)*rest) || *rest == '_' || *rest == ':' || *rest & 0x80)
        rest++;
    return !*rest && *name >= 'A' && *name <= 'Z';
}

/* Up to 3.2 this reads the first instance variable, which in an anonymous class is no name. */
bool ruby_class_name(const struct ruby_vm *vm, uint64_t class, char name[static MAX_NAME_BYTES])
{
    unsigned type = type_of_flags(ruby_word(vm, class));
    uint64_t at = type == TYPE_CLASS || type == TYPE_MODULE ? class : 0;
    for (size_t i = 0; i < vm->layout->code.class_name.steps && at; i++)
        at = ruby_word(vm, at + vm->layout->code.class_name.offsets[i]);
    if (ruby_word(vm, at) & FROZEN && ruby_string(vm, at, name, MAX_NAME_BYTES) &&
        is_constant_path(name))
        return true;
    *name = '\0';
    return false;
}

/* The table is an array of blocks, in which each id has its name and then its symbol. */
bool ruby_id_name(const struct ruby_vm *vm, uint64_t table, uint64_t id,
                  char name[static MAX_NAME_BYTES])
{
    uint64_t number = id < OPERATOR_IDS ? id : id >> ID_FLAG_BITS;
    uint64_t block = ruby_array_entry(vm, table, number / IDS_A_BLOCK);
    return ruby_string(vm, ruby_array_entry(vm, block, number % IDS_A_BLOCK * 2), name,
                       MAX_NAME_BYTES);
}
