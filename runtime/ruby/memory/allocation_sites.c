#include "runtime/ruby/memory/allocation_sites.h"

#include <pthread.h>
#include <unistd.h>

#include "runtime/ruby/reader/stacks.h"
#include "runtime/ruby/reader/threads.h"
#include "runtime/ruby/tables/lock_table.h"
#include "runtime/ruby/vm/own_memory.h"

/* The interval changes so often, or sooner if a burst has spent twice the budget of that time. */
#define ADAPT_EVERY_NS (250 * NS_PER_MS)
/* Each sampler may take 0.5% of a core, and at first more, so that the table fills quickly. */
enum { ONE_PART_IN = 200, STARTING_ONE_PART_IN = 20 };
#define STARTING_NS (2 * NS_PER_S)
/* A sample that took longer was interrupted by the scheduler. */
#define MAX_SAMPLE_NS (500 * UINT64_C(1000))

struct allocation_table allocations;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct stack_reader reader;

/* The execution context of the calling thread, or 0. Inside malloc, Ruby cannot be asked. */
static uint64_t own_context(const struct ruby_vm *vm)
{
    struct ruby_ractor ractor;
    struct ruby_thread thread;
    pid_t tid = gettid();
    if (!ruby_ractor_read(vm, &ractor))
        return 0;
    if (tid == getpid())
        return ruby_thread_read(vm, ractor.main_thread, &thread) ? thread.context : 0;
    if (ruby_thread_read(vm, ractor.gvl_holder, &thread) && ruby_thread_id(vm, &thread) == tid)
        return thread.context;
    thread.next = ractor.first_thread;
    for (size_t i = 0; i < MAX_THREADS && ruby_thread_read(vm, thread.next, &thread); i++)
        if (ruby_thread_id(vm, &thread) == tid)
            return thread.context;
    return 0;
}

static void adapt_if_due(struct sampling_interval *interval)
{
    uint64_t now_ns = clock_now_ns();
    bool starting = stopwatch_read_ns(&allocations.counted) < STARTING_NS;
    interval->budget.one_part_in = starting ? STARTING_ONE_PART_IN : ONE_PART_IN;
    if (now_ns - interval->adapted_ns < ADAPT_EVERY_NS &&
        interval->spent_ns * interval->budget.one_part_in < 2 * ADAPT_EVERY_NS)
        return;
    cost_budget_spend(&interval->budget, interval->spent_ns);
    interval->spent_ns = 0;
    interval->adapted_ns = now_ns;
    *interval->value = cost_budget_adapt(&interval->budget, now_ns, *interval->value,
                                         interval->least, interval->most);
}

uint32_t allocation_sites_add(struct sampling_interval *interval, const char *type,
                              uint64_t weight_bytes, uint64_t began_ns)
{
    static const char *const no_ruby[] = {NO_RUBY_CALLER};
    pthread_mutex_lock(&mutex);
    stack_reader_copy(&reader, own_context(reader.vm));
    uint32_t stack = stack_reader_intern(&reader, false).from_site;
    if (!reader.depth)
        stack = stack_store_intern_texts(reader.store, no_ruby, 1, NULL);
    uint32_t site = allocation_table_add(&allocations, type, stack, weight_bytes, 1);
    uint64_t cost_ns = clock_now_ns() - began_ns;
    interval->spent_ns += cost_ns < MAX_SAMPLE_NS ? cost_ns : MAX_SAMPLE_NS;
    adapt_if_due(interval);
    pthread_mutex_unlock(&mutex);
    return site;
}

void allocation_sites_adapt(struct sampling_interval *interval)
{
    pthread_mutex_lock(&mutex);
    adapt_if_due(interval);
    pthread_mutex_unlock(&mutex);
}

void allocation_sites_init(struct stack_store *stacks)
{
    allocation_table_init(&allocations, stacks);
    reader.vm = own_vm();
    reader.store = stacks;
}

void allocation_sites_forked(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
