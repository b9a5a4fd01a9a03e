#include "runtime/outside/python/interpreter.h"

#include "runtime/common/procfs.h"
#include "runtime/probe/base/count.h"

#define LISTING_GAP_NS (20 * NS_PER_MS)

/* As much of a thread's state and of the GIL as has all that is read, in every version. */
enum { THREAD_BYTES = 192, GIL_BYTES = 32 };

const struct module *python_module(struct address_space *space)
{
    const struct module *module = address_space_match(space, "libpython3.[0-9]*");
    if (!module)
        module = address_space_program(space);
    return module_symbol(module, "_PyRuntime") ? module : NULL;
}

/* A program that uses a library's variable may have its own copy, which is then the real one. */
static uint64_t find_variable(struct address_space *space, const char *name)
{
    uint64_t address = module_symbol(address_space_program(space), name);
    return address ? address : module_symbol(python_module(space), name);
}

void python_locate(struct python *python, struct address_space *space)
{
    struct procfs_status status;
    python->remote = space->remote;
    python->main_tid = procfs_status(space->remote->pid, &status) ? status.inner_pid : 0;
    python->version = remote_word(space->remote, find_variable(space, "Py_Version"));
    python->runtime = find_variable(space, "_PyRuntime");
    python->code_type = find_variable(space, "PyCode_Type");
    python->text_type = find_variable(space, "PyUnicode_Type");
    python->list_type = find_variable(space, "PyList_Type");
}

bool python_read_gil(struct python *python, struct python_gil *gil)
{
    const struct python_layout *layout = python->layout;
    unsigned char copy[GIL_BYTES];
    bool is_read = remote_read(python->remote, python->gil, copy, sizeof copy);
    uint32_t locked = python_int(copy, layout->gil.locked);
    *gil = (struct python_gil){.is_held = locked == 1,
                               .holder = python_word(copy, layout->gil.holder),
                               .switches = python_word(copy, layout->gil.switches),
                               .interval_us = python_word(copy, layout->gil.interval)};
    return is_read && locked <= 1 && gil->interval_us <= 3600 * UINT64_C(1000000);
}

/* The callbacks lie behind all that is read of the collector, so they show any shift before them.
 */
static bool collector_is_sound(struct python *python)
{
    const struct python_layout *layout = python->layout;
    uint64_t callbacks = remote_word(python->remote, python->gc + layout->gc.callbacks);
    return callbacks &&
           remote_word(python->remote, callbacks + layout->object.type) == python->list_type;
}

const char *python_check(struct python *python)
{
    struct remote *remote = python->remote;
    const struct python_layout *layout = python->layout = python_layout_find(python->version);
    if (!layout)
        return "gctop reads the releases of CPython 3.11 to 3.14";
    /* A free-threaded build, or one that traces references, has a larger header on each object. */
    if (remote_word(remote, python->code_type + layout->type.object_size) !=
        layout->code.instructions)
        return "it is a free-threaded or debugging build, whose layout gctop does not know";
    uint64_t interpreter = remote_word(remote, python->runtime + layout->runtime.main_interpreter);
    if (!interpreter)
        return "its interpreter is not running";
    python->interpreter = interpreter;
    python->gc = interpreter + layout->interpreter.gc;
    python->gil = layout->runtime.gil ? python->runtime + layout->runtime.gil
                                      : remote_word(remote, interpreter + layout->interpreter.gil);
    python->listed_ns = 0;
    python_list_threads(python);
    struct python_gil gil;
    if (remote_word(remote, interpreter + layout->interpreter.runtime) != python->runtime ||
        !collector_is_sound(python) || !python_read_gil(python, &gil) || !gil.interval_us ||
        !python_find_tid(python,
                         remote_word(remote, python->runtime + layout->runtime.main_thread)))
        return "its memory is not laid out as in the release that gctop's table was made from";
    return NULL;
}

/* Before 3.11.2, the thread that forked still has its parent's tid in the child. */
static pid_t tid_of(const struct python *python, const unsigned char *state, uint64_t main_ident)
{
    const struct python_layout *layout = python->layout;
    return python_word(state, layout->thread.ident) == main_ident && python->version < 0x030b0200
               ? python->main_tid
               : (pid_t)python_word(state, layout->thread.tid);
}

void python_list_threads(struct python *python)
{
    const struct python_layout *layout = python->layout;
    unsigned char copy[THREAD_BYTES];
    uint64_t now_ns = clock_now_ns();
    /* Each thread is a read, so many are listed less often. */
    if (now_ns - python->listed_ns < LISTING_GAP_NS + python->thread_count * NS_PER_MS)
        return;
    python->listed_ns = now_ns;
    python->thread_count = 0;
    uint64_t main_ident =
        remote_word(python->remote, python->runtime + layout->runtime.main_thread);
    uint64_t state = remote_word(python->remote, python->interpreter + layout->interpreter.threads);
    while (state && python->thread_count < MAX_PYTHON_THREADS &&
           remote_read(python->remote, state, copy, sizeof copy) &&
           python_word(copy, layout->thread.interpreter) == python->interpreter) {
        python->threads[python->thread_count++] =
            (struct python_thread){.tid = tid_of(python, copy, main_ident),
                                   .state = state,
                                   .ident = python_word(copy, layout->thread.ident)};
        state = python_word(copy, layout->thread.next);
    }
}

static const struct python_thread *find_thread(const struct python *python, pid_t tid, uint64_t key)
{
    for (const struct python_thread *thread = python->threads;
         thread < python->threads + python->thread_count; thread++)
        if (tid ? thread->tid == tid : thread->state == key || thread->ident == key)
            return thread;
    return NULL;
}

/* By its tid, or else by its state or ident. */
static const struct python_thread *look_up(struct python *python, pid_t tid, uint64_t key)
{
    const struct python_thread *thread = find_thread(python, tid, key);
    if (thread)
        return thread;
    python_list_threads(python);
    return find_thread(python, tid, key);
}

uint64_t python_top_frame(struct python *python, pid_t tid)
{
    const struct python_layout *layout = python->layout;
    const struct python_thread *thread = tid ? look_up(python, tid, 0) : NULL;
    unsigned char copy[THREAD_BYTES];
    if (!thread)
        return 0;
    uint64_t main_ident = tid == python->main_tid ? thread->ident : 0;
    /* A thread's state is freed when it ends, or each time that it returns to C. */
    if (!remote_read(python->remote, thread->state, copy, sizeof copy) ||
        python_word(copy, layout->thread.interpreter) != python->interpreter ||
        tid_of(python, copy, main_ident) != tid) {
        python_list_threads(python);
        return 0;
    }
    uint64_t frame = python_word(copy, layout->thread.frame);
    return layout->thread.frame_is_indirect && frame
               ? remote_word(python->remote, frame + layout->thread.indirect_frame)
               : frame;
}

pid_t python_find_tid(struct python *python, uint64_t state_or_ident)
{
    const struct python_thread *thread = state_or_ident ? look_up(python, 0, state_or_ident) : NULL;
    return thread ? thread->tid : 0;
}
