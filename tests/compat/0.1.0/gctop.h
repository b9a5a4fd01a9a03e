/*
 * libgctop: show a runtime's heaps, collections and locks in gctop. See libgctop(3).
 *
 * Any thread may call any function. Strings are copied unless said otherwise. Functions that
 * can fail return a negative errno value. A heap, lock or gauge that found no room is NULL, and
 * every function accepts that NULL and does nothing with it.
 */
#ifndef GCTOP_H
#define GCTOP_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Serving */

/* Starts the thread that answers monitors. `name` may be NULL, for the command line. */
int gctop_serve(const char *runtime, const char *version, const char *name);
/* Sends the final snapshot and ends that thread. Runs by itself at exit(). */
void gctop_stop(void);
/* How many heaps and locks are counted at once: at most, and by default, 2,097,152 of each. */
void gctop_limit(size_t heaps, size_t locks);

/* Declarations, made before gctop_serve */

enum gctop_unit { GCTOP_COUNT, GCTOP_BYTES, GCTOP_NS, GCTOP_PERCENT };

/* Its strings are not copied. */
struct gctop_field {
    const char *key; /* with the runtime's prefix: "toy.mailbox" */
    const char *label;
    const char *help;
    enum gctop_unit unit;
    bool counter; /* it only grows, and gets a rate */
    int priority; /* 1 stays longest on a narrow screen, 9 goes first; 0 for the default */
};

/* Declare a column, and return its number for the _set and _count functions. */
int gctop_heap_column(const struct gctop_field *field);
int gctop_lock_column(const struct gctop_field *field);
int gctop_setting(const char *name, const char *value);
int gctop_explain(const char *reason, const char *meaning);
/* Offers deep probes, which the runtime runs while gctop_deep() is true. */
void gctop_offer_deep(const char *adds, const char *cost);
bool gctop_deep(void);

/* Figures of the whole runtime */

typedef struct gctop_gauge gctop_gauge;

gctop_gauge *gctop_gauge_add(const struct gctop_field *field);
void gctop_gauge_set(gctop_gauge *gauge, uint64_t value);
void gctop_gauge_limit(gctop_gauge *gauge, uint64_t limit);

/* Heaps */

typedef struct gctop_heap gctop_heap;

enum gctop_heap_field {
    GCTOP_HEAP_BYTES,
    GCTOP_USED_BYTES,
    GCTOP_LIVE_BYTES,
    GCTOP_LIMIT_BYTES,
    GCTOP_ALLOCATED_BYTES,
    GCTOP_RECLAIMED_BYTES, /* gctop_gc_end keeps these three */
    GCTOP_GC_COUNT,
    GCTOP_GC_TIME_NS
};

gctop_heap *gctop_heap_add(const char *id, const char *name);
void gctop_heap_rename(gctop_heap *heap, const char *name);
void gctop_heap_set(gctop_heap *heap, int column, uint64_t value);
void gctop_heap_count(gctop_heap *heap, int column, uint64_t more);
void gctop_heap_remove(gctop_heap *heap);

/* Collections */

enum gctop_group { GCTOP_MARK, GCTOP_SWEEP, GCTOP_COMPACT, GCTOP_OTHER };
enum gctop_mode { GCTOP_STOPPED, GCTOP_CONCURRENT };

#define GCTOP_UNKNOWN UINT64_MAX

/* One collection under way, used by one thread at a time. */
typedef struct gctop_gc {
    uint64_t opaque[24];
} gctop_gc;

/* `heap` is NULL for a collection of the whole runtime. `kind` must last until gctop_gc_end. */
void gctop_gc_begin(gctop_gc *gc, gctop_heap *heap, const char *kind);
/* Up to six reasons a collection. */
void gctop_gc_reason(gctop_gc *gc, const char *reason);
/* Ends the phase before it. Stopped phases that follow one another make one pause. */
void gctop_gc_phase(gctop_gc *gc, const char *name, enum gctop_group group, enum gctop_mode mode);
/* Ends the phase and the pause, where an incremental collector lets the program run. */
void gctop_gc_yield(gctop_gc *gc);
void gctop_gc_end(gctop_gc *gc, uint64_t reclaimed_bytes);
/* Adds to the runtime's total; a heap's own share goes through gctop_heap_count. */
void gctop_allocated(uint64_t bytes);

/* Locks of the runtime's own type */

typedef struct gctop_lock gctop_lock;

typedef struct gctop_wait {
    uint64_t opaque[4];
} gctop_wait;

#define GCTOP_QUOTE_(line) #line
#define GCTOP_LINE_(line) GCTOP_QUOTE_(line)
#define GCTOP_HERE __FILE__ ":" GCTOP_LINE_(__LINE__)

/* `id` tells the instances of a class apart, and is made up if NULL. `owner` may be NULL. */
gctop_lock *gctop_lock_add(const char *lock_class, const char *id, const char *owner);
void gctop_lock_remove(gctop_lock *lock);
void gctop_lock_set(gctop_lock *lock, int column, uint64_t value);
void gctop_lock_count(gctop_lock *lock, int column, uint64_t more);
/* Each try is one of three: taken at once, refused without waiting, or waited for. */
void gctop_lock_taken(gctop_lock *lock);
void gctop_lock_refused(gctop_lock *lock);
void gctop_wait_begin(gctop_wait *wait, gctop_lock *lock, const char *site);
void gctop_wait_end(gctop_wait *wait);

/* pthread locks that count themselves. They return what the pthread functions return. */

typedef struct gctop_mutex {
    pthread_mutex_t mutex; /* for pthread_cond_wait */
    gctop_lock *lock;
} gctop_mutex;

int gctop_mutex_init(gctop_mutex *mutex, const char *lock_class, const char *id, const char *owner);
int gctop_mutex_destroy(gctop_mutex *mutex);
int gctop_mutex_lock_at(gctop_mutex *mutex, const char *site);
int gctop_mutex_trylock(gctop_mutex *mutex);
int gctop_mutex_unlock(gctop_mutex *mutex);
#define gctop_mutex_lock(counted) gctop_mutex_lock_at(counted, GCTOP_HERE)

/* Strict ISO C hides pthread's rwlocks. */
#ifdef PTHREAD_RWLOCK_INITIALIZER
typedef struct gctop_rwlock {
    pthread_rwlock_t rwlock;
    gctop_lock *lock;
} gctop_rwlock;

int gctop_rwlock_init(gctop_rwlock *rwlock, const char *lock_class, const char *id,
                      const char *owner);
int gctop_rwlock_destroy(gctop_rwlock *rwlock);
int gctop_rwlock_rdlock_at(gctop_rwlock *rwlock, const char *site);
int gctop_rwlock_wrlock_at(gctop_rwlock *rwlock, const char *site);
int gctop_rwlock_tryrdlock(gctop_rwlock *rwlock);
int gctop_rwlock_trywrlock(gctop_rwlock *rwlock);
#define gctop_rwlock_rdlock(counted) gctop_rwlock_rdlock_at(counted, GCTOP_HERE)
#define gctop_rwlock_wrlock(counted) gctop_rwlock_wrlock_at(counted, GCTOP_HERE)

static inline int gctop_rwlock_unlock(gctop_rwlock *rwlock)
{
    return pthread_rwlock_unlock(&rwlock->rwlock);
}
#endif

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
