#include "runtime/probe/base/mutex_fast_path.h"

#ifdef DLFO_STRUCT_HAS_EH_DBASE
#include <gnu/libc-version.h>
#include <string.h>
#include <unistd.h>

static bool is_in_libc(void *function)
{
    struct dl_find_object found, libc;
    return _dl_find_object(function, &found) == 0 &&
           _dl_find_object((void *)gnu_get_libc_version(), &libc) == 0 &&
           found.dlfo_link_map == libc.dlfo_link_map;
}

bool mutex_fast_path_is_exact(int (*lock)(pthread_mutex_t *), int (*unlock)(pthread_mutex_t *))
{
    pthread_mutex_t theirs = PTHREAD_MUTEX_INITIALIZER, ours = PTHREAD_MUTEX_INITIALIZER;
    if (!is_in_libc(lock) || !is_in_libc(unlock) || lock(&theirs) != 0)
        return false;
    bool exact = mutex_fast_lock(&ours, gettid()) &&
                 memcmp(theirs.__size, ours.__size, sizeof ours.__size) == 0;
    unlock(&theirs);
    return exact && mutex_fast_unlock(&ours) &&
           memcmp(theirs.__size, ours.__size, sizeof ours.__size) == 0;
}
#else
bool mutex_fast_path_is_exact(int (*lock)(pthread_mutex_t *), int (*unlock)(pthread_mutex_t *))
{
    (void)lock, (void)unlock;
    return false;
}
#endif
