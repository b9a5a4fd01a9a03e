/*
 * The part of CRuby's C interface that the agent uses. It is declared here, not taken from Ruby's
 * headers, because those bake in constants that differ by version, and one binary serves them all.
 * The symbols come from the process; a weak one is NULL where that version lacks it.
 */
#ifndef RUBY_VM_API_H
#define RUBY_VM_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t VALUE;
typedef uintptr_t ID;

#define VM_FALSE ((VALUE)0)
#define VM_OPTIONAL __attribute__((weak))

/* With no flags, an object has no write barrier, and `free` is put off until the pause is over. */
struct vm_data_type {
    const char *name;
    void (*mark)(void *), (*free)(void *);
    size_t (*size)(const void *);
    void (*compact)(void *);
    void *zeros[12];
};

enum {
    VM_NEW_OBJECT = 0x100000,
    VM_GC_START = 0x400000,
    VM_GC_END_MARK = 0x800000,
    VM_GC_ENTER = 0x2000000,
    VM_GC_EXIT = 0x4000000
};
enum { VM_READY = 1 << 1, VM_RESUMED = 1 << 2, VM_SUSPENDED = 1 << 3, VM_EXITED = 1 << 4 };

typedef void vm_event_hook(uint32_t event, VALUE data, VALUE self, ID method, VALUE owner);
/* `thread` is NULL on 3.2. */
typedef void vm_thread_hook(uint32_t event, const VALUE *thread, void *data);
typedef VALUE vm_block(VALUE first, VALUE data, int argc, const VALUE *argv, VALUE block);
typedef VALUE vm_method(int argc, const VALUE *argv, VALUE self);

extern const char ruby_version[];
extern VALUE rb_cObject, rb_mGC, rb_cRactor;
/* Up to 3.2. NULL once a second Ractor has been started. */
extern void *ruby_single_main_ractor VM_OPTIONAL;

void rb_ext_ractor_safe(bool safe);
int ruby_native_thread_p(void);
VALUE rb_protect(VALUE (*function)(VALUE), VALUE data, int *state);
VALUE rb_ensure(VALUE (*body)(VALUE), VALUE data, VALUE (*after)(VALUE), VALUE after_data);
VALUE rb_errinfo(void);
void rb_set_errinfo(VALUE error);

ID rb_intern(const char *name);
VALUE rb_id2sym(ID id);
VALUE rb_ary_new(void);
VALUE rb_ary_entry(VALUE array, long index);
VALUE rb_hash_new(void);
VALUE rb_hash_lookup(VALUE hash, VALUE key);
char *rb_string_value_ptr(volatile VALUE *string);
VALUE rb_obj_alloc(VALUE class);
VALUE rb_data_typed_object_wrap(VALUE class, void *data, const struct vm_data_type *type);
int rb_const_defined_at(VALUE owner, ID name);
VALUE rb_const_get_at(VALUE owner, ID name);
VALUE rb_autoload_p(VALUE owner, ID name);

VALUE rb_funcallv(VALUE receiver, ID method, int argc, const VALUE *argv);
VALUE rb_block_call(VALUE receiver, ID method, int argc, const VALUE *argv, vm_block *block,
                    VALUE data);
VALUE rb_call_super_kw(int argc, const VALUE *argv, int keywords);
int rb_keyword_given_p(void);
int rb_block_given_p(void);
VALUE rb_yield_values2(int argc, const VALUE *argv);
VALUE rb_proc_new(vm_block *block, VALUE data);
VALUE rb_define_module(const char *name);
VALUE rb_define_module_under(VALUE outer, const char *name);
VALUE rb_singleton_class(VALUE object);
void rb_prepend_module(VALUE class, VALUE module);
void rb_define_method(VALUE owner, const char *name, vm_method *method, int arity);
void rb_remove_method(VALUE owner, const char *name);

size_t rb_gc_count(void);
size_t rb_gc_stat(VALUE key_or_hash);
VALUE rb_gc_latest_gc_info(VALUE key_or_hash);
int rb_during_gc(void);
void rb_gc_register_mark_object(VALUE object);
VALUE rb_define_finalizer(VALUE object, VALUE block);
void rb_add_event_hook(vm_event_hook *hook, uint32_t events, VALUE data);
int rb_remove_event_hook(vm_event_hook *hook);
void *rb_tracearg_from_tracepoint(VALUE unused);
VALUE rb_tracearg_object(void *event);
VALUE rb_gc_location(VALUE object);

int rb_postponed_job_register_one(unsigned flags, void (*job)(void *), void *data) VM_OPTIONAL;
unsigned rb_postponed_job_preregister(unsigned flags, void (*job)(void *), void *data) VM_OPTIONAL;
void rb_postponed_job_trigger(unsigned handle) VM_OPTIONAL;

void *rb_ractor_local_storage_ptr_newkey(const void *type);
void *rb_ractor_local_storage_ptr(void *key);
void rb_ractor_local_storage_ptr_set(void *key, void *value);

VALUE rb_thread_current(void);
VALUE rb_thread_main(void);
int rb_thread_interrupted(VALUE thread);
void *rb_thread_call_without_gvl2(void *(*function)(void *), void *data, void (*unblock)(void *),
                                  void *unblock_data);
VALUE rb_mutex_locked_p(VALUE mutex);
void *rb_internal_thread_add_event_hook(vm_thread_hook *hook, uint32_t events,
                                        void *data) VM_OPTIONAL;
bool rb_internal_thread_remove_event_hook(void *hook) VM_OPTIONAL;
int rb_internal_thread_specific_key_create(void) VM_OPTIONAL;
void *rb_internal_thread_specific_get(VALUE thread, int key) VM_OPTIONAL;
void rb_internal_thread_specific_set(VALUE thread, int key, void *value) VM_OPTIONAL;

int rb_sourceline(void);
int rb_frame_method_id_and_class(ID *method, VALUE *owner);
int rb_profile_frames(int start, int limit, VALUE *frames, int *lines);
VALUE rb_profile_frame_path(VALUE frame);

/* 8 on 3.1 and 4 later. */
extern VALUE vm_nil;

/* 301 for 3.1. */
static inline int vm_version(void)
{
    return (ruby_version[0] - '0') * 100 + ruby_version[2] - '0';
}

static inline VALUE vm_fixnum(uint64_t number)
{
    return number << 1 | 1;
}

/* GCTOP_UNKNOWN for anything but a small Integer. */
static inline uint64_t vm_number(VALUE value)
{
    return value & 1 ? value >> 1 : UINT64_MAX;
}

/* Ruby's callbacks carry their data as a VALUE. */
static inline void *vm_pointer(VALUE data)
{
    return (void *)data;
}

/* All of these need the GVL, and none may run inside a collection. */
void vm_init(void);
VALUE vm_symbol(const char *name);
/* Keeps an object alive and in place for good. */
VALUE vm_keep(VALUE object);
/* A top-level class, or VM_FALSE if it is not loaded yet. Never sets off an autoload. */
VALUE vm_class(const char *name);
/* Prepends an empty module, Gctop::NAME, and returns it. */
VALUE vm_prepend(VALUE class, const char *name);
struct vm_wrapper {
    const char *name; /* NULL ends a list */
    vm_method *method;
};
/* Defines the methods in such a module, or removes them. */
void vm_define_wrappers(VALUE module, const struct vm_wrapper *wrappers, bool defined);
/* Runs the function, and returns false if it raised. The program never sees the exception. */
bool vm_try(void (*function)(void));
bool vm_in_main_ractor(void);

#endif
