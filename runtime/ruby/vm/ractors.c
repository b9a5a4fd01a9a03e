#include "runtime/ruby/vm/ractors.h"

#include <stdatomic.h>

#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"

/* The count lies just before the main Ractor in the VM. */
enum { COUNT_BEFORE = 8 };

static void (*before_first)(void);
static atomic_bool started;

static VALUE ractor_new(int argc, const VALUE *argv, VALUE self)
{
    (void)self;
    if (!atomic_exchange(&started, true))
        before_first();
    return rb_call_super_kw(argc, argv, rb_keyword_given_p());
}

static bool is_multi_ractor(void)
{
    const struct ruby_vm *vm = own_vm();
    if (vm_version() < 303)
        return !ruby_single_main_ractor;
    return vm &&
           (uint32_t)ruby_word(vm, vm->address + vm->layout->threads.vm_ractor - COUNT_BEFORE) > 1;
}

void ractors_init(void (*remove_hooks)(void))
{
    before_first = remove_hooks;
}

bool ractors_absent(void)
{
    static bool guarded;
    if ((!guarded || vm_version() < 303) && is_multi_ractor())
        started = true;
    if (!guarded && !started) {
        VALUE guard = vm_prepend(rb_singleton_class(rb_cRactor), "RactorGuard");
        rb_define_method(guard, "new", ractor_new, -1);
        guarded = true;
    }
    return !started;
}

bool ractors_started(void)
{
    return started;
}
