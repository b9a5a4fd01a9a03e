#include "runtime/jvm/threads/wait_kinds.h"

#include "runtime/jvm/stacks/frames.h"

#define CONCURRENT "java.util.concurrent."
#define POOL(frame, resource)                                                                      \
    {                                                                                              \
        .pattern = (frame), .kind = WAIT_POOL, .waiting_on = (resource)                            \
    }
#define IDLE(frame)                                                                                \
    {                                                                                              \
        .pattern = (frame), .kind = WAIT_IDLE                                                      \
    }

static const struct wait_frame known_frames[] = {
    POOL("com.zaxxer.hikari.pool.HikariPool.getConnection(", "HikariCP connection"),
    /* Tomcat has its own copies of DBCP and commons-pool, under other packages. */
    POOL("*.dbcp2.PoolingDataSource.getConnection(", "DBCP connection"),
    POOL("*.impl.GenericObjectPool.borrowObject(", "commons-pool object"),
    POOL("*.impl.GenericKeyedObjectPool.borrowObject(", "commons-pool object"),
    POOL("org.apache.tomcat.jdbc.pool.ConnectionPool.borrowConnection(", "Tomcat JDBC connection"),
    POOL("com.mchange.v2.resourcepool.BasicResourcePool.awaitAvailable(", "c3p0 connection"),
    POOL("com.alibaba.druid.pool.DruidDataSource.getConnectionInternal(", "Druid connection"),
    POOL("org.apache.http.pool.AbstractConnPool.getPoolEntryBlocking(", "HttpClient connection"),
    POOL(CONCURRENT "Semaphore.", "Semaphore permit"),
    IDLE("*.ThreadPoolExecutor.getTask("),
    IDLE(CONCURRENT "ForkJoinPool.awaitWork("),
};

static const struct wait_frame *known(const char *frame)
{
    for (size_t i = 0; i < LENGTH(known_frames); i++)
        if (stack_frame_matches(frame, known_frames[i].pattern))
            return &known_frames[i];
    return NULL;
}

/*
 * A semaphore also serves to announce jobs. The worker then waits in its thread's own loop, with
 * nothing but Thread.run above it; a caller that needs a permit for its work has other callers.
 */
static bool waits_for_job(const char *const *frames, size_t depth, size_t site)
{
    return site && site < depth && stack_frame_matches(frames[site - 1], CONCURRENT "Semaphore.") &&
           (site + 1 == depth || stack_frame_matches(frames[site + 1], "java.lang.Thread.run"));
}

static void classify(struct thread *thread)
{
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(frames_store(), thread->stack, frames), site = 0;
    const struct wait_frame *decisive = NULL;
    /* The outermost decides, as a pool may be built on another. */
    for (; site < depth && names_origin(frames[site]) != FROM_USER; site++)
        decisive = known(frames[site]) ? known(frames[site]) : decisive;
    /* A thread that opens a connection for the pool is in native code, and waits for no other. */
    if (decisive && decisive->kind == WAIT_POOL &&
        (thread->state != WAITING || waits_for_job(frames, depth, site)))
        return;
    bool only_libraries = site == depth && depth < MAX_STACK_DEPTH;
    thread->wait_kind = decisive ? decisive->kind : only_libraries ? WAIT_IDLE : WAIT_OTHER;
    thread->waits_for = decisive ? decisive->waiting_on : NULL;
}

void wait_kinds_set_stack(struct thread *thread, uint32_t stack)
{
    thread->surely_idle = thread->wait_kind == WAIT_IDLE && thread->stack == stack;
    thread->stack = stack;
    thread->stack_read = true;
    thread->site = stack_store_site(frames_store(), stack);
    thread->wait_kind = thread->state == BLOCKED ? WAIT_LOCK : WAIT_OTHER;
    thread->waits_for = NULL;
    if (thread->state != BLOCKED && thread->state != PINNED)
        classify(thread);
}
