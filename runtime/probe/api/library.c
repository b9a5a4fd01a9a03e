#include "runtime/probe/api/library.h"

#include <errno.h>

#include "runtime/probe/base/slab.h"
#include "runtime/probe/base/utf8.h"

struct library library = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void before_fork(void)
{
    pthread_mutex_lock(&library.mutex);
    slab_lock();
}

static void after_fork_in_parent(void)
{
    slab_unlock();
    pthread_mutex_unlock(&library.mutex);
}

/* Most children only go on to exec, so the counters are left for gctop_serve to clear. */
static void after_fork_in_child(void)
{
    if (library.server)
        server_abandon(library.server);
    library.server = NULL;
    library.deep = library.serving = library.agent.deep.on = false;
    library.inherited = true;
    slab_unlock_in_child();
    pthread_mutex_unlock(&library.mutex);
}

static void start(void)
{
    library.agent.started_ns = clock_now_ns();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void library_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

bool library_lock_to_declare(void)
{
    library_start();
    pthread_mutex_lock(&library.mutex);
    if (!library.serving)
        return true;
    pthread_mutex_unlock(&library.mutex);
    return false;
}

const char *library_copy_text(char copy[static MAX_TEXT_BYTES], const char *text)
{
    if (text && text != copy)
        utf8_copy(copy, MAX_TEXT_BYTES, text);
    return text ? copy : NULL;
}

int library_add_column(struct table *table, size_t most, const struct gctop_field *field)
{
    if (!field || !field->key)
        return -EINVAL;
    if (!library_lock_to_declare())
        return -EBUSY;
    int column = table_find_column(table, field->key) >= 0 ? -EEXIST
                 : table->column_count == most             ? -ENOSPC
                                                           : (int)table->column_count++;
    if (column >= 0)
        ((struct column *)table->columns)[column] = metadata_column(field);
    pthread_mutex_unlock(&library.mutex);
    return column;
}
