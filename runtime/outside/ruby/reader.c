/*
 * A running CRuby, read from outside. The structures, the stack sampler and the tables are those of
 * runtime/ruby, which keeps them for one process; so there is one of these too.
 */
#include "runtime/outside/reader.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/outside/ruby/collections.h"
#include "runtime/outside/ruby/environment.h"
#include "runtime/ruby/reader/paths.h"
#include "runtime/ruby/reader/vm.h"
#include "runtime/ruby/sampling/stack_sampler.h"
#include "runtime/ruby/tables/gauges.h"
#include "runtime/ruby/tables/thread_table.h"

/* The structures change as they are checked, so a sound layout can fail now and then. */
enum { CHECK_ATTEMPTS = 20, CHECK_PAUSE_US = 1000 };
/* While collections are frequent, the collector is read between the samples of the stacks too. */
enum { BUSY_COLLECTOR_MS = 6 };
#define BUSY_COLLECTOR_NS (40 * NS_PER_MS)

static struct ruby_process {
    struct reader_host host;
    struct ruby_vm vm;
    char version[16];
    struct ruby_collections collections;
    struct pace pace;
    clockid_t cpu_clock;
    uint64_t next_stacks_ns, collected_ns, busy_until_ns;
} ruby;

/* Ruby is a library, or with a static build the program itself. */
static const struct module *find_module(struct address_space *space)
{
    const struct module *module = address_space_match(space, "libruby*");
    module = module ? module : address_space_program(space);
    return module && module_symbol(module, "ruby_version") && module_symbol(module, "rb_gc_count")
               ? module
               : NULL;
}

static bool recognise(struct address_space *space)
{
    return find_module(space);
}

static bool read_remote(void *remote, uint64_t address, void *into, size_t size)
{
    return remote_read(remote, address, into, size);
}

struct search {
    const struct module *module;
    uint64_t end; /* of the latest mapping that was searched */
};

/* The variables that start as zero go on in a mapping with no file. */
static bool search_mapping(void *context, const struct mapping *mapping)
{
    struct search *search = context;
    bool in_module =
        mapping->start >= search->module->start && mapping->inode == search->module->inode;
    bool follows = mapping->start == search->end && !mapping->inode;
    if (mapping->writable && (in_module || follows))
        ruby_vm_search(&ruby.vm, mapping->start, mapping->end);
    if (mapping->writable && in_module)
        search->end = mapping->end;
    return !follows;
}

static bool find_vm(const struct module *module, char why[static READER_REASON_BYTES])
{
    struct remote *remote = ruby.host.remote;
    remote_read_some(remote, module_symbol(module, "ruby_version"), ruby.version,
                     sizeof ruby.version - 1);
    ruby.version[strspn(ruby.version, "0123456789.")] = '\0';
    ruby.vm = (struct ruby_vm){.read = read_remote,
                               .context = remote,
                               .layout = ruby_layout_of(ruby_parse_version(ruby.version))};
    if (!ruby.vm.layout) {
        snprintf(why, READER_REASON_BYTES,
                 "Ruby %s is shown as a plain process: from outside, gctop reads Ruby 3.1 to 4.0 "
                 "on x86-64.",
                 ruby.version);
        return false;
    }
    maps_each_in(remote->maps, search_mapping, &(struct search){.module = module});
    const char *misfit = ruby_vm_check(&ruby.vm);
    for (int i = 1; i < CHECK_ATTEMPTS && misfit; i++) {
        usleep(CHECK_PAUSE_US);
        misfit = ruby_vm_check(&ruby.vm);
    }
    if (!misfit && !ruby.vm.symbols)
        misfit = "method names";
    if (misfit)
        snprintf(why, READER_REASON_BYTES,
                 "Ruby %s is shown as a plain process: gctop does not know how this build lays out "
                 "its %s. `gctop run` would add its collections.",
                 ruby.version, misfit);
    return !misfit;
}

/* In a container, Ruby knows its threads by other ids than we do. */
static pid_t translate_tid(pid_t inner_tid)
{
    struct sampled_threads *threads = &ruby.host.sampler->threads;
    if (!sampled_threads_find_inner(threads, inner_tid))
        sampled_threads_list(threads);
    const struct sampled_thread *thread = sampled_threads_find_inner(threads, inner_tid);
    return thread ? (pid_t)thread->tid : 0;
}

static void set_root(pid_t pid)
{
    char link[32], folder[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    if (readlink(link, folder, sizeof folder - 1) > 0)
        paths_set_root(folder);
}

static void add_tables(const struct reader_host *host)
{
    struct agent *agent = host->agent;
    pid_t pid = host->remote->pid;
    memset(agent->about, 0, sizeof agent->about);
    thread_table_init(agent, (struct thread_table_options){.pid = pid,
                                                           .gvl_is_sampled = true,
                                                           .annotate = stack_sampler_annotate});
    stack_sampler_init(
        agent, (struct stack_sampler_options){
                   .vm = &ruby.vm,
                   .stacks = host->stacks,
                   .pid = pid,
                   .times_gvl = true,
                   .times_locks = true,
                   .translate_tid = host->sampler->threads.has_own_pids ? translate_tid : NULL});
    ruby_collections_init(&ruby.collections, &ruby.vm, agent, host->collector);
    ruby_environment_declare(host->space, &agent->metadata.settings, ruby.vm.layout->version);
    agent->about[TABLE_LOCKS].title = "Locks, sampled";
    agent->about[TABLE_LOCKS].note = agent->about[TABLE_THREADS].note =
        "Waits and holds are estimates, sampled while watched.";
}

static void *open_ruby(const struct reader_host *host, char why[static READER_REASON_BYTES])
{
    ruby = (struct ruby_process){
        .host = *host, .pace = {.budget = {.one_part_in = 100, .burst_ns = 20 * NS_PER_MS}}};
    if (!find_vm(find_module(host->space), why))
        return NULL;
    if (clock_getcpuclockid(host->remote->pid, &ruby.cpu_clock) != 0)
        ruby.cpu_clock = CLOCK_MONOTONIC; /* as if it always worked */
    set_root(host->remote->pid);
    host->agent->version = ruby.version;
    host->agent->view_note = "`gctop run` would add pauses, every collection's reason, exact lock "
                             "waits and allocation sites";
    add_tables(host);
    return &ruby;
}

static void read_collector(uint64_t now_ns)
{
    uint64_t count = ruby_collections_read(&ruby.collections);
    if (count && (now_ns - ruby.collected_ns) / count < BUSY_COLLECTOR_NS)
        ruby.busy_until_ns = now_ns + 4 * BUSY_COLLECTOR_NS;
    if (count)
        ruby.collected_ns = now_ns;
}

static int sample(void *state)
{
    (void)state;
    uint64_t now_ns = clock_now_ns();
    if (now_ns + BUSY_COLLECTOR_MS / 2 * NS_PER_MS >= ruby.next_stacks_ns) {
        struct tick tick = pace_begin(&ruby.pace, clock_read_ns(ruby.cpu_clock));
        ruby.next_stacks_ns = now_ns + pace_end(&ruby.pace, stack_sampler_sample(tick)) * NS_PER_MS;
    }
    read_collector(now_ns);
    int stacks_ms = (int)((ruby.next_stacks_ns - now_ns) / NS_PER_MS);
    return now_ns < ruby.busy_until_ns && stacks_ms > BUSY_COLLECTOR_MS ? BUSY_COLLECTOR_MS
                                                                        : stacks_ms;
}

static void prepare(void *state, const struct request *request)
{
    struct agent *agent = ruby.host.agent;
    /* The first snapshot comes before the first call of the sampler. */
    if (!ruby.pace.last_ns && !request->passive)
        sample(state);
    read_collector(clock_now_ns());
    gauges_sample(&ruby.collections.last);
    ruby_collections_describe(&ruby.collections, agent);
    stack_sampler_describe(agent, ruby.pace.counted_ns);
    thread_table_describe(agent);
    thread_table_set_counted(agent, ruby.pace.counted_ns);
    lock_table_show_gvl(ruby.pace.counted_ns);
}

static void close_ruby(void *state)
{
    (void)state;
}

const struct runtime_reader ruby_reader = {
    .name = "ruby",
    .recognise = recognise,
    .open = open_ruby,
    .close = close_ruby,
    .sample = sample,
    .prepare = prepare,
    .extend = stack_sampler_extend,
};
