#include "runtime/jvm/gc/gc_source.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "runtime/jvm/gc/eden.h"
#include "runtime/jvm/gc/log_file.h"
#include "runtime/jvm/gc/pause_events.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/probe/base/stopwatch.h"

enum { HANDOVER_TRIES = 16 };

/* Guards what follows. The worker alone opens and closes `file`. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct gc_totals *totals;
static _Atomic enum source { COUNTERS, LOG, EVENTS } source;
static struct gc_log gc_log;
static struct reading logged; /* the counters, as of the last read of the log */
static struct pause under_way;
static struct reading before_own_stop;
static uint64_t own_stop_began_ns;

static struct log_file file;
static bool file_is_open;
static struct stopwatch counted;
static const char *_Atomic limitation;

void gc_source_init(struct gc_totals *the_totals)
{
    totals = the_totals;
    /* The counters do not tell what these collectors have left in the heap. */
    if (!gc_totals_counts_collections(totals))
        FIGURES_FROM(&totals->agent->figures, &totals->floor_size, TABLE_GC, "floor_bytes");
}

/* If the JVM has dropped the log, the counters take over until the worker opens another. */
static void read_log(void)
{
    uint64_t count = count_get(&totals->collector->count);
    struct reading now = gc_totals_read(totals);
    log_file_read(&file, &gc_log);
    bool abandoned = log_file_is_abandoned(&file);
    /* The counters may have collections that came after the log's last line. */
    if (!abandoned || count_get(&totals->collector->count) > count)
        logged = now;
    if (abandoned) {
        gc_log_finish(&gc_log);
        gc_totals_skip(totals, &logged, true);
        source = COUNTERS;
    }
}

bool gc_source_refresh(void)
{
    pthread_mutex_lock(&mutex);
    if (source == LOG)
        read_log();
    if (source == EVENTS) {
        pause_refresh(&under_way, totals);
    } else if (source == COUNTERS) {
        gc_totals_catch_up(totals);
        gc_totals_show_pause(totals);
    }
    bool pausing = count_get(&totals->collector->pause_began_ns);
    pthread_mutex_unlock(&mutex);
    return pausing;
}

void gc_source_finish(void)
{
    pthread_mutex_lock(&mutex);
    gc_log_finish(&gc_log);
    pthread_mutex_unlock(&mutex);
}

void gc_source_begin_own_stop(void)
{
    pthread_mutex_lock(&mutex);
    gc_log.own_stops += source == LOG;
    totals->in_own_stop = true;
    before_own_stop = gc_totals_read(totals);
    own_stop_began_ns = clock_now_ns();
    pthread_mutex_unlock(&mutex);
}

uint64_t gc_source_end_own_stop(void)
{
    uint64_t elapsed_ns = clock_now_ns() - own_stop_began_ns;
    pthread_mutex_lock(&mutex);
    struct reading stop = gc_totals_measure_own_stop(totals, &before_own_stop);
    if (source != LOG)
        gc_totals_enter_own_stop(totals, &stop);
    totals->in_own_stop = false;
    pthread_mutex_unlock(&mutex);
    return stop.safepoints ? stop.reaching_ns + stop.at_safepoint_ns : elapsed_ns;
}

/*
 * Moves between the counters and the log at a moment when both have seen the same. Any JNI call
 * waits for a pause to end, so if the counters stand still across one and a read of the log, no
 * pause is half in either.
 */
static void hand_over(JNIEnv *jni, enum source next)
{
    for (int tries = 1; source != next; tries++) {
        struct reading before = gc_totals_read(totals);
        (*jni)->ExceptionClear(jni);
        pthread_mutex_lock(&mutex);
        log_file_read(&file, next == LOG ? NULL : &gc_log);
        if (next == LOG)
            gc_totals_catch_up(totals);
        struct reading after = gc_totals_read(totals);
        if (source != next &&
            (tries == HANDOVER_TRIES || memcmp(&before, &after, sizeof after) == 0)) {
            logged = after;
            if (next == LOG)
                gc_log_init(&gc_log, totals);
            else
                gc_totals_skip(totals, &after, true);
            source = next;
        }
        pthread_mutex_unlock(&mutex);
    }
}

static bool follow_log(JNIEnv *jni, bool watched)
{
    gc_source_refresh();
    if (source == LOG && (!watched || log_file_nears_limit(&file)))
        hand_over(jni, COUNTERS);
    if (source == COUNTERS && file_is_open) {
        log_file_read(&file, NULL);
        file_is_open = !log_file_close(&file, jni);
    }
    if (watched && !file_is_open && (file_is_open = log_file_open(&file, jni, totals->family)))
        hand_over(jni, LOG);
    limitation = watched && source != LOG
                     ? "The JVM would not open its GC log for gctop; it may be out of descriptors."
                     : NULL;
    return file_is_open == watched && (source == LOG) == watched;
}

/* These two run on the JVM's own thread, with the application stopped. */
static void JNICALL on_start(jvmtiEnv *jvmti)
{
    (void)jvmti;
    pthread_mutex_lock(&mutex);
    if (source == EVENTS)
        pause_begin(&under_way, totals);
    pthread_mutex_unlock(&mutex);
}

static void JNICALL on_finish(jvmtiEnv *jvmti)
{
    (void)jvmti;
    pthread_mutex_lock(&mutex);
    if (under_way.began_ns)
        pause_end(&under_way, totals);
    pthread_mutex_unlock(&mutex);
}

static bool follow_events(bool watched)
{
    if (watched == (source == EVENTS))
        return true;
    eden_used_bytes(totals);
    jvmti_env_callbacks()->GarbageCollectionStart = on_start;
    jvmti_env_callbacks()->GarbageCollectionFinish = on_finish;
    if (!jvmti_env_enable(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, watched) ||
        !jvmti_env_enable(JVMTI_EVENT_GARBAGE_COLLECTION_START, watched))
        return false;
    pthread_mutex_lock(&mutex);
    gc_totals_catch_up(totals);
    source = watched ? EVENTS : COUNTERS;
    under_way = (struct pause){0};
    pthread_mutex_unlock(&mutex);
    return true;
}

bool gc_source_watch(JNIEnv *jni, bool watched, bool may_use_jvmti)
{
    bool settled;
    if (log_file_is_possible()) {
        settled = follow_log(jni, watched);
    } else {
        /* The counters of the concurrent collectors say too little about a pause. */
        bool possible = may_use_jvmti && totals->family != ZGC && totals->family != SHENANDOAH;
        settled = follow_events(watched && possible);
        limitation = totals->release == 8
                         ? "JDK 8 tells only of whole pauses: no phases within, no concurrent work."
                         : "Phases need the module jdk.management, which this Java runtime lacks.";
    }
    stopwatch_run(&counted, source != COUNTERS);
    if (source == COUNTERS) {
        freshness_stop(&totals->live_size);
        freshness_stop(&totals->floor_size);
    }
    return settled;
}

static const char *reasons_note(bool watched)
{
    static char note[CAUSE_BYTES + 96];
    char text[CAUSE_BYTES];
    if (watched && source == COUNTERS && limitation)
        return limitation;
    if (source == EVENTS && !totals->counters.cause.data)
        return "On this JVM causes come from its counters, which -XX:-UsePerfData has turned off.";
    for (size_t i = 0; i < MAX_REASONS; i++)
        if (count_get(&totals->collector->reasons[i].count))
            return NULL;
    const char *cause = counter_cause(totals->counters.last_cause, text);
    snprintf(note, sizeof note, "%s%s%s",
             watched ? "No collection since the attach" : "Causes are counted only while watched",
             cause ? "; the last was for " : "", cause ? cause : "");
    return note;
}

void gc_source_describe(bool watched, uint64_t allocation_counted_ns)
{
    struct about *about = totals->agent->about;
    uint64_t ns = stopwatch_read_ns(&counted);
    struct counted *fields = about[TABLE_GC].counted;
    *fields++ = (struct counted){.field = "allocated_bytes", .ns = allocation_counted_ns};
    if (gc_totals_times_pauses(totals)) {
        *fields++ = (struct counted){.field = "reclaimed_bytes", .ns = ns};
        *fields++ = (struct counted){.field = "concurrent_ns", .ns = ns};
        *fields = (struct counted){.field = gc_totals_counts_collections(totals) ? NULL : "count",
                                   .ns = ns};
    } else {
        *fields++ = (struct counted){.field = "", .ns = ns};
        *fields = (struct counted){.field = totals->counters.safepoints.data ? "stopped_ns" : NULL,
                                   .ns = clock_now_ns() - totals->agent->started_ns};
    }
    about[TABLE_GC].needs_marking = true;
    about[TABLE_GC].marked_ns = count_get(&totals->floor_marked_ns);
    about[TABLE_REASONS].counted[0] = about[TABLE_PHASES].counted[0] =
        (struct counted){.field = "", .ns = ns};
    about[TABLE_REASONS].note = reasons_note(watched);
    about[TABLE_PHASES].note = limitation                   ? limitation
                               : !about[TABLE_REASONS].note ? NULL
                               : watched                    ? "No collection since the attach"
                                         : "Phases are counted only while watched";
}
