#include "runtime/ruby/reader/threads.h"

#include "runtime/ruby/reader/objects.h"

enum { MAX_STRUCT_BYTES = 640, STATUS_BITS = 3 };

/* The lists are circular. Their heads, and so their ends, are no threads. */
bool ruby_ractor_read(const struct ruby_vm *vm, struct ruby_ractor *ractor)
{
    const struct thread_layout *at = &vm->layout->threads;
    char copy[MAX_STRUCT_BYTES];
    if (!ruby_read(vm, vm->address, copy, at->vm_main_thread + sizeof(uint64_t)))
        return false;
    uint64_t address = word_at(copy, at->vm_ractor),
             main_thread = word_at(copy, at->vm_main_thread);
    if (!ruby_read(vm, address, copy, at->gvl_queue + sizeof(uint64_t)))
        return false;
    uint64_t node = word_at(copy, at->gvl_queue);
    *ractor = (struct ruby_ractor){
        .main_thread = main_thread,
        .first_thread = word_at(copy, at->ractor_threads),
        .gvl_holder = word_at(copy, at->gvl_holder),
        .first_in_queue = node == address + at->gvl_queue ? 0 : node - at->thread_queue_node,
    };
    return true;
}

bool ruby_thread_read(const struct ruby_vm *vm, uint64_t address, struct ruby_thread *thread)
{
    const struct thread_layout *at = &vm->layout->threads;
    char copy[MAX_STRUCT_BYTES];
    if (!ruby_read(vm, address, copy, at->thread_name + sizeof(uint64_t)) ||
        word_at(copy, at->thread_vm) != vm->address)
        return false;
    *thread = (struct ruby_thread){
        .address = address,
        .next = word_at(copy, 0),
        .context = word_at(copy, at->thread_context),
        .name = word_at(copy, at->thread_name),
        .mutex = word_at(copy, at->thread_mutex),
        .next_in_queue = word_at(copy, at->thread_queue_node) - at->thread_queue_node,
        .is_runnable = !(copy[at->thread_status] & STATUS_BITS),
        .native = at->thread_native ? word_at(copy, at->thread_native) : 0,
        .tid = at->thread_native ? 0 : (pid_t)half_word_at(copy, at->native_tid),
    };
    return true;
}

pid_t ruby_thread_id(const struct ruby_vm *vm, const struct ruby_thread *thread)
{
    pid_t tid = thread->tid;
    if (thread->native &&
        !ruby_read(vm, thread->native + vm->layout->threads.native_tid, &tid, sizeof tid))
        return 0;
    return tid > 0 ? tid : 0;
}

uint64_t ruby_mutex_owner(const struct ruby_vm *vm, uint64_t mutex)
{
    return ruby_word(vm, ruby_word(vm, mutex + OBJECT_DATA) + vm->layout->threads.mutex_owner);
}

uint64_t ruby_thread_as_owner(const struct ruby_vm *vm, const struct ruby_thread *thread)
{
    size_t fiber = vm->layout->threads.context_fiber;
    return fiber ? ruby_word(vm, thread->context + fiber) : thread->address;
}
