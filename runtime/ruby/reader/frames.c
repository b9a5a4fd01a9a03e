#include "runtime/ruby/reader/frames.h"

#include <stdio.h>

#include "runtime/ruby/reader/lines.h"
#include "runtime/ruby/reader/objects.h"
#include "runtime/ruby/reader/paths.h"

/* The kinds of internal object. */
enum { SPECIAL_VARIABLES = 2, METHOD_ENTRY = 6, ISEQ = 7 };
/* An environment points at its flags. Its method and the one around it lie before them. */
enum { OUTERMOST = 2, MAX_NESTED_BLOCKS = 16, ENVIRONMENT_OUTER_BEFORE = 8 };
enum { ENVIRONMENT_METHOD_BEFORE = 16, VARIABLES_METHOD = 8 };
enum { METHOD_DEFINITION = 16, METHOD_ID = 24, METHOD_OWNER = 32, DEFINITION_ISEQ = 8 };
enum { ISEQ_BODY = 16, BODY_BYTES = 160, MAX_PATH_BYTES = 512 };

static bool read_internal(const struct ruby_vm *vm, uint64_t object, unsigned kind,
                          char copy[static OBJECT_BYTES])
{
    return ruby_read(vm, object, copy, OBJECT_BYTES) &&
           type_of_flags(word_at(copy, 0)) == TYPE_INTERNAL &&
           (word_at(copy, 0) >> 12 & 15) == kind;
}

static uint64_t method_of(const struct ruby_vm *vm, const struct control_frame *frame)
{
    return ruby_word(vm, frame->environment - ENVIRONMENT_METHOD_BEFORE);
}

uint64_t frame_code(const struct ruby_vm *vm, const struct control_frame *frame)
{
    if (frame->iseq)
        return frame->pc ? frame->iseq : 0; /* without a pc, it is a block written in C */
    return method_of(vm, frame);
}

/* Once a method has set $~ or $_, their object stands in the place of its entry. */
static bool read_method(const struct ruby_vm *vm, uint64_t entry, char copy[static OBJECT_BYTES])
{
    if (read_internal(vm, entry, SPECIAL_VARIABLES, copy))
        entry = word_at(copy, VARIABLES_METHOD);
    return read_internal(vm, entry, METHOD_ENTRY, copy);
}

/* Writes "Owner#", or "Owner." for a method of a class or module itself. Returns its length. */
static size_t write_owner(const struct ruby_vm *vm, const char *method, uint64_t self, char *text)
{
    uint64_t owner = word_at(method, METHOD_OWNER);
    char separator = '#';
    if (!ruby_class_name(vm, owner, text)) {
        if (ruby_word(vm, self + OBJECT_CLASS) != owner || !ruby_class_name(vm, self, text))
            return 0;
        separator = '.';
    }
    size_t length = strlen(text);
    text[length] = separator;
    return length + 1;
}

static bool name_c_frame(const struct ruby_vm *vm, const struct control_frame *frame,
                         uint64_t entry, struct frame_name *name)
{
    char method[OBJECT_BYTES];
    if (!read_method(vm, entry, method))
        return false;
    size_t length = write_owner(vm, method, frame->self, name->text);
    name->in_library = true;
    name->has_line = false;
    return ruby_id_name(vm, ruby_word(vm, vm->symbols), word_at(method, METHOD_ID),
                        name->text + length);
}

/* It is a string, or an array of the path as it was given and the real one. */
static bool read_path(const struct ruby_vm *vm, uint64_t object, char path[static MAX_PATH_BYTES])
{
    return ruby_string(vm, object, path, MAX_PATH_BYTES) ||
           ruby_string(vm, ruby_array_entry(vm, object, 0), path, MAX_PATH_BYTES);
}

/*
 * The entry of the method that a frame, or its block, is written in. A running thread may have put
 * another there by now, so the names must agree.
 */
static bool read_enclosing_method(const struct ruby_vm *vm, const struct control_frame *frame,
                                  const char *expected, char method[static OBJECT_BYTES])
{
    char name[MAX_NAME_BYTES];
    struct control_frame outer = *frame;
    for (int i = 0; i < MAX_NESTED_BLOCKS && !(ruby_word(vm, outer.environment) & OUTERMOST); i++)
        outer.environment =
            ruby_word(vm, outer.environment - ENVIRONMENT_OUTER_BEFORE) & ~UINT64_C(3);
    if (!read_method(vm, method_of(vm, &outer), method))
        return false;
    uint64_t iseq = ruby_word(vm, word_at(method, METHOD_DEFINITION) + DEFINITION_ISEQ);
    uint64_t label = ruby_word(vm, ruby_word(vm, iseq + ISEQ_BODY) + vm->layout->code.body_label);
    return ruby_string(vm, label, name, sizeof name) && strcmp(name, expected) == 0;
}

static bool name_ruby_frame(const struct ruby_vm *vm, const struct control_frame *frame,
                            struct frame_name *name)
{
    char iseq[OBJECT_BYTES], method[OBJECT_BYTES], body[BODY_BYTES];
    char label[MAX_NAME_BYTES], path[MAX_PATH_BYTES];
    if (!read_internal(vm, frame->iseq, ISEQ, iseq) ||
        !ruby_read(vm, word_at(iseq, ISEQ_BODY), body, sizeof body) ||
        !ruby_string(vm, word_at(body, vm->layout->code.body_label), label, sizeof label) ||
        !read_path(vm, word_at(body, vm->layout->code.body_path), path))
        return false;
    const char *space = strrchr(label, ' '), *method_name = space ? space + 1 : label;
    char owner[MAX_NAME_BYTES + 1] = "";
    if (read_enclosing_method(vm, frame, method_name, method))
        owner[write_owner(vm, method, frame->self, owner)] = '\0';
    struct source_path source = paths_classify(path);
    name->in_library = source.in_library;
    name->has_line = !source.built_in && !paths_is_forwarder(source.shown);
    snprintf(name->text, sizeof name->text, source.built_in ? "%.*s%s%s" : "%.*s%s%s (%s:%d)",
             (int)(method_name - label), label, owner, method_name, source.shown,
             ruby_line(vm, body, frame->pc));
    return true;
}

bool frame_name(const struct ruby_vm *vm, const struct control_frame *frame, uint64_t code,
                struct frame_name *name)
{
    return frame->iseq ? name_ruby_frame(vm, frame, name) : name_c_frame(vm, frame, code, name);
}
