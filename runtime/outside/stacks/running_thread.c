#include "runtime/outside/stacks/running_thread.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, STACK_BYTES = 28 << 10, RING_BYTES = PAGE_BYTES + (32 << 10) };
enum { PERIOD_NS = 100000, PATIENCE_MS = 50 };

/* The record that the event's attributes ask for. */
struct sample {
    struct perf_event_header header;
    uint64_t abi, bp, sp, pc, room_bytes;
    unsigned char stack[STACK_BYTES];
    uint64_t stack_bytes;
};

static int open_event(pid_t tid)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = PERIOD_NS,
        .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP,
        .sample_stack_user = STACK_BYTES,
        .wakeup_events = 1,
        .disabled = true,
        .exclude_kernel = true,
        .exclude_hv = true};
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static size_t unwind_ring(struct address_space *space, const struct perf_event_mmap_page *ring,
                          uint64_t returns[static MAX_CALLS])
{
    const struct sample *sample = (const void *)((const char *)ring + PAGE_BYTES);
    if (__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) < sizeof *sample ||
        sample->header.type != PERF_RECORD_SAMPLE || sample->header.size != sizeof *sample ||
        sample->abi != PERF_SAMPLE_REGS_ABI_64 || sample->stack_bytes > STACK_BYTES)
        return 0;
    return unwind(space,
                  (struct unwind_start){.pc = sample->pc,
                                        .sp = sample->sp,
                                        .bp = sample->bp,
                                        .interrupted = true,
                                        .copy = sample->stack,
                                        .copy_bytes = sample->stack_bytes},
                  returns);
}

size_t unwind_running_thread(struct address_space *space, pid_t tid,
                             uint64_t returns[static MAX_CALLS])
{
    size_t count = 0;
    int event = open_event(tid);
    if (event < 0)
        return 0;
    void *ring = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    /* The event switches itself off after its one sample. */
    if (ring != MAP_FAILED && ioctl(event, PERF_EVENT_IOC_REFRESH, 1) == 0) {
        poll(&(struct pollfd){.fd = event, .events = POLLIN}, 1, PATIENCE_MS);
        ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
        count = unwind_ring(space, ring, returns);
    }
    if (ring != MAP_FAILED)
        munmap(ring, RING_BYTES);
    close(event);
    return count;
}

#else

size_t unwind_running_thread(struct address_space *space, pid_t tid,
                             uint64_t returns[static MAX_CALLS])
{
    (void)space, (void)tid, (void)returns;
    return 0;
}

#endif
