/*
 * libgctop: show a runtime's heaps, collections and locks in gctop. See libgctop(3).
 *
 * Any thread may call any function. Strings are copied unless said otherwise. Functions that
 * can fail return a negative errno value. A heap, lock, gauge, table or row that could not be made
 * is NULL, and every function accepts that NULL and does nothing with it.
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
/* Before gctop_serve: calls back on that thread before each snapshot, to set figures. */
int gctop_on_poll(void (*callback)(void *context), void *context);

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

/* NULL with errno EEXIST if a live heap has that id. */
gctop_heap *gctop_heap_add(const char *id, const char *name);
void gctop_heap_rename(gctop_heap *heap, const char *name);
void gctop_heap_set(gctop_heap *heap, int column, uint64_t value);
void gctop_heap_count(gctop_heap *heap, int column, uint64_t more);
void gctop_heap_remove(gctop_heap *heap);

/* Tables of the runtime's own */

typedef struct gctop_table gctop_table;
typedef struct gctop_row gctop_row;

/* Before gctop_serve: "toy_queues", "Toy queues", and the pane to stand in, such as "heaps". */
gctop_table *gctop_table_add(const char *name, const char *title, const char *pane);
int gctop_table_column(gctop_table *table, const struct gctop_field *field);
/* These are as for a heap. */
gctop_row *gctop_row_add(gctop_table *table, const char *id, const char *name);
void gctop_row_rename(gctop_row *row, const char *name);
void gctop_row_set(gctop_row *row, int column, uint64_t value);
void gctop_row_count(gctop_row *row, int column, uint64_t more);
void gctop_row_remove(gctop_row *row);

/* Collections */

enum gctop_group { GCTOP_MARK, GCTOP_SWEEP, GCTOP_COMPACT, GCTOP_OTHER };
enum gctop_mode { GCTOP_STOPPED, GCTOP_CONCURRENT };

enum gctop_scope { GCTOP_WHOLE_PROGRAM, GCTOP_ONE_HEAP };

#define GCTOP_UNKNOWN UINT64_MAX

/* Before gctop_serve: what the pause of a heap stops, and the reason of a collection on request. */
int gctop_describe_collector(enum gctop_scope pauses_stop, const char *explicit_reason);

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
/* In place of those five, for a collection that is over. Either figure may be GCTOP_UNKNOWN. */
void gctop_gc_report(gctop_heap *heap, const char *kind, const char *reason, uint64_t time_ns,
                     uint64_t reclaimed_bytes);
/* What the program keeps, as the latest collection found it. The limit may be GCTOP_UNKNOWN. */
void gctop_kept(uint64_t bytes, uint64_t limit_bytes);
/* Adds to the runtime's total; a heap's own share goes through gctop_heap_count. */
void gctop_allocated(uint64_t bytes);

/* Allocation sites, a deep probe */

/* A sampled object, or 0. */
typedef uint64_t gctop_allocation;

/* Before gctop_serve. The prefixes of the runtime's own frames end in NULL, and are not copied. */
int gctop_offer_allocations(const char *const *library_frames);
/* For every object: 0, or if it is picked as a sample, how many bytes it stands for. */
uint64_t gctop_allocation_weight(size_t bytes);
/* For a picked object: its stack, innermost first. Keep the result until the object is freed. */
gctop_allocation gctop_allocation_begin(const char *type, uint64_t weight_bytes,
                                        const char *const *frames, size_t depth);
void gctop_allocation_end(gctop_allocation allocation);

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
/* -EEXIST if its id was in use, so that it is counted as "id #number"; -ENOSPC for NULL; or 0. */
int gctop_lock_error(const gctop_lock *lock);
void gctop_lock_remove(gctop_lock *lock);
void gctop_lock_set(gctop_lock *lock, int column, uint64_t value);
void gctop_lock_count(gctop_lock *lock, int column, uint64_t more);
/* Each try is one of three: taken at once, refused without waiting, or waited for. */
void gctop_lock_taken(gctop_lock *lock);
void gctop_lock_refused(gctop_lock *lock);
void gctop_wait_begin(gctop_wait *wait, gctop_lock *lock, const char *site);
void gctop_wait_end(gctop_wait *wait);
/* After taking the lock and before releasing it. `site` is not copied, and must outlast the hold.
 */
void gctop_hold_begin(gctop_lock *lock, const char *site);
void gctop_hold_end(gctop_lock *lock);

/*
 * pthread locks that count themselves. They return what the pthread functions return.
 * The site of a _static function is not copied, and must outlast the hold.
 */

typedef struct gctop_mutex {
    pthread_mutex_t mutex; /* for pthread_cond_wait */
    gctop_lock *lock;
} gctop_mutex;

int gctop_mutex_init(gctop_mutex *mutex, const char *lock_class, const char *id, const char *owner);
int gctop_mutex_destroy(gctop_mutex *mutex);
int gctop_mutex_lock_at(gctop_mutex *mutex, const char *site);
int gctop_mutex_lock_static(gctop_mutex *mutex, const char *site);
int gctop_mutex_trylock(gctop_mutex *mutex);
int gctop_mutex_trylock_static(gctop_mutex *mutex, const char *site);
int gctop_mutex_unlock(gctop_mutex *mutex);
#define gctop_mutex_lock(counted) gctop_mutex_lock_static(counted, GCTOP_HERE)
#define gctop_mutex_trylock(counted) gctop_mutex_trylock_static(counted, GCTOP_HERE)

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
int gctop_rwlock_wrlock_static(gctop_rwlock *rwlock, const char *site);
int gctop_rwlock_unlock_at(gctop_rwlock *rwlock, const char *site);
int gctop_rwlock_tryrdlock(gctop_rwlock *rwlock);
int gctop_rwlock_trywrlock(gctop_rwlock *rwlock);
#define gctop_rwlock_rdlock(counted) gctop_rwlock_rdlock_at(counted, GCTOP_HERE)
#define gctop_rwlock_wrlock(counted) gctop_rwlock_wrlock_static(counted, GCTOP_HERE)

static inline int gctop_rwlock_unlock(gctop_rwlock *rwlock)
{
    return gctop_rwlock_unlock_at(rwlock, NULL);
}
#define gctop_rwlock_unlock(counted) gctop_rwlock_unlock_at(counted, GCTOP_HERE)
#endif

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
