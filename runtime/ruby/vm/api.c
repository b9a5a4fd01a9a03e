#include "runtime/ruby/vm/api.h"

#include <errno.h>

VALUE vm_nil;
static void *main_ractor_key;

void vm_init(void)
{
    vm_nil = rb_ary_entry(rb_ary_new(), 0);
    /* `require` always runs in the main Ractor. */
    main_ractor_key = rb_ractor_local_storage_ptr_newkey(NULL);
    rb_ractor_local_storage_ptr_set(main_ractor_key, &main_ractor_key);
}

VALUE vm_symbol(const char *name)
{
    return rb_id2sym(rb_intern(name));
}

VALUE vm_keep(VALUE object)
{
    rb_gc_register_mark_object(object);
    return object;
}

VALUE vm_class(const char *name)
{
    ID id = rb_intern(name);
    if (!rb_const_defined_at(rb_cObject, id) || rb_autoload_p(rb_cObject, id) != vm_nil)
        return VM_FALSE;
    return vm_keep(rb_const_get_at(rb_cObject, id));
}

VALUE vm_prepend(VALUE class, const char *name)
{
    VALUE module = vm_keep(rb_define_module_under(rb_define_module("Gctop"), name));
    rb_prepend_module(class, module);
    return module;
}

void vm_define_wrappers(VALUE module, const struct vm_wrapper *wrappers, bool defined)
{
    for (; wrappers->name; wrappers++) {
        if (defined)
            rb_define_method(module, wrappers->name, wrappers->method, -1);
        else
            rb_remove_method(module, wrappers->name);
    }
}

static VALUE call(VALUE function)
{
    (*(void (**)(void))vm_pointer(function))();
    return vm_nil;
}

bool vm_try(void (*function)(void))
{
    int state = 0, saved_errno = errno;
    VALUE error = rb_errinfo();
    rb_protect(call, (VALUE)&function, &state);
    if (state)
        rb_set_errinfo(error);
    errno = saved_errno;
    return !state;
}

bool vm_in_main_ractor(void)
{
    return rb_ractor_local_storage_ptr(main_ractor_key);
}
