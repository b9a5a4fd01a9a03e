#include "runtime/ruby/vm/own_memory.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/ruby/reader/objects.h"
#include "runtime/ruby/reader/vm.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/data_segment.h"

static struct ruby_vm vm;
static const char *problem = "Ruby's stacks cannot be read: the agent has not started.";
static pid_t pid;
static struct data_segment segment;

static bool read_by_call(void *context, uint64_t address, void *into, size_t size)
{
    (void)context;
    struct iovec local = {.iov_base = into, .iov_len = size};
    struct iovec remote = {.iov_base = vm_pointer(address), .iov_len = size};
    return process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* The file is never left open: a forked child would inherit the right to read its parent. */
static bool read_by_file(void *context, uint64_t address, void *into, size_t size)
{
    (void)context;
    int file = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool read = pread(file, into, size, (off_t)address) == (ssize_t)size;
    close(file);
    return read;
}

void own_memory_init(void)
{
    pid = getpid();
    segment = data_segment_of_ruby();
    /* A seccomp filter may answer process_vm_readv by killing the program. */
    vm.read = prctl(PR_GET_SECCOMP) > 0 ? read_by_file : read_by_call;
    vm.layout = ruby_layout_of(vm_version());
    problem = "Ruby's stacks cannot be read: gctop has no layout that fits this build.";
    if (!vm.layout)
        return;
    if (!ruby_word(&vm, rb_thread_current())) {
        problem = "Ruby's stacks cannot be read: the process may not read its own memory.";
        return;
    }
    uint64_t thread = ruby_data(&vm, rb_thread_current(), "VM/thread");
    vm.address = ruby_word(&vm, thread + vm.layout->threads.thread_vm);
    if (!ruby_vm_check(&vm) && ruby_word(&vm, vm.objspace + vm.layout->gc.count) == rb_gc_count())
        problem = NULL;
}

const struct ruby_vm *own_vm(void)
{
    return problem ? NULL : &vm;
}

const char *own_vm_problem(void)
{
    return problem;
}

void own_memory_find_symbols(void)
{
    if (!problem)
        ruby_vm_search(&vm, segment.start, segment.end);
    segment.end = segment.start;
}

void own_memory_forked(void)
{
    pid = getpid();
}
