/* The main interpreter of a CPython process: how it is found and checked, its GIL and its threads.
 */
#ifndef PYTHON_INTERPRETER_H
#define PYTHON_INTERPRETER_H

#include <string.h>

#include "runtime/outside/python/layout.h"
#include "runtime/outside/stacks/address_space.h"

enum { MAX_PYTHON_THREADS = 4096 };

struct python_thread {
    pid_t tid; /* as the process numbers it */
    uint64_t state, ident;
};

struct python {
    /* Given. */
    struct remote *remote;
    pid_t main_tid;
    uint64_t version; /* Py_Version */
    uint64_t runtime, code_type, text_type, list_type;

    const struct python_layout *layout;
    uint64_t interpreter, gc, gil;
    struct python_thread threads[MAX_PYTHON_THREADS];
    size_t thread_count;
    uint64_t listed_ns;
};

struct python_gil {
    bool is_held;
    uint64_t holder, switches, interval_us; /* the holder is a thread's state */
};

/* Fields of a structure that has been copied from the process. */
static inline uint64_t python_word(const unsigned char *copy, uint32_t offset)
{
    uint64_t word;
    return memcpy(&word, copy + offset, sizeof word), word;
}

static inline uint32_t python_int(const unsigned char *copy, uint32_t offset)
{
    uint32_t number;
    return memcpy(&number, copy + offset, sizeof number), number;
}

/* The program or library that has the interpreter, or NULL. */
const struct module *python_module(struct address_space *space);
/* Fills in what is given from that module's symbols. */
void python_locate(struct python *python, struct address_space *space);
/* Finds the rest. Returns why the process's memory cannot be believed, or NULL. */
const char *python_check(struct python *python);

bool python_read_gil(struct python *python, struct python_gil *gil);
/* Brings the list of threads up to date, unless that has just been done. */
void python_list_threads(struct python *python);
/* The address of a thread's innermost frame; 0 if it runs no Python. */
uint64_t python_top_frame(struct python *python, pid_t tid);
/* The tid of the thread with this state, or with this threading.get_ident(); or 0. */
pid_t python_find_tid(struct python *python, uint64_t state_or_ident);

#endif
