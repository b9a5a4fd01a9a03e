#include "runtime/ruby/sampling/pace.h"

#include <stdlib.h>

enum { WORKING_MS = 16, CONTENDED_MS = 40, SLEEPING_MS = 500 };
/* A program works if it takes this part of a core. Less than NOISE_NS is the clocks' own error. */
enum { WORKING_ONE_PART_IN = 200, NOISE_NS = 5000 };
/* Waking up costs as much as a sample does. Beyond this, the thread was answering a poll. */
enum { MAX_WAKING_NS = 150000 };
/* A longer gap, as after SIGSTOP, is left uncounted rather than judged by one sample. */
#define MAX_GAP_NS NS_PER_S

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

struct tick pace_begin(struct pace *pace, uint64_t program_cpu_ns)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t used_ns = program_cpu_ns > pace->last_cpu_ns ? program_cpu_ns - pace->last_cpu_ns : 0;
    uint64_t elapsed_ns = pace->last_ns ? smaller(now_ns - pace->last_ns, MAX_GAP_NS) : 0;
    bool slept = pace->interval_ms > WORKING_MS;
    struct tick tick = {
        .elapsed_ns = elapsed_ns,
        .running_ns = slept ? smaller(elapsed_ns, used_ns) : elapsed_ns,
        .program_ran = !slept || used_ns > NOISE_NS,
    };
    pace->program_works = used_ns * WORKING_ONE_PART_IN >= elapsed_ns;
    pace->counted_ns += elapsed_ns;
    pace->last_ns = now_ns;
    if (tick.program_ran)
        pace->last_cpu_ns = program_cpu_ns;
    uint64_t own_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    pace->own_cpu_ns = own_cpu_ns - smaller(own_cpu_ns - pace->own_cpu_ns, MAX_WAKING_NS);
    return tick;
}

int pace_end(struct pace *pace, enum activity activity)
{
    unsigned slower_ms = pace->interval_ms ? 2 * pace->interval_ms : WORKING_MS;
    unsigned longest_ms = activity == THREADS_CONTEND ? CONTENDED_MS : SLEEPING_MS;
    bool works = pace->program_works || activity == GVL_IN_USE;
    pace->interval_ms = works ? WORKING_MS : smaller(slower_ms, longest_ms);
    uint64_t own_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    cost_budget_spend(&pace->budget, own_cpu_ns - pace->own_cpu_ns);
    pace->own_cpu_ns = own_cpu_ns;
    uint64_t owed_ms = cost_budget_wait_ns(&pace->budget, clock_now_ns()) / NS_PER_MS;
    /* At random, so as not to fall into step with the program. */
    return (int)(pace->interval_ms / 2 + rand_r(&pace->seed) % pace->interval_ms + owed_ms);
}

void pace_stop(struct pace *pace)
{
    pace->last_ns = 0;
    pace->interval_ms = 0;
}
