#include "runtime/jvm/agent/collections.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "runtime/jvm/agent/eden.h"
#include "runtime/jvm/agent/logfile.h"
#include "runtime/jvm/agent/pauses.h"
#include "runtime/jvm/agent/tooling.h"
#include "runtime/probe/base/stopwatch.h"

enum { HANDOVER_TRIES = 16 };

/* Guards what follows. The worker alone changes `source`, and opens and closes `file`. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct ledger *ledger;
static _Atomic enum source { COUNTERS, LOG, EVENTS } source;
static struct gclog gclog;
static struct pause under_way;

static struct logfile file;
static bool file_is_open;
static struct stopwatch counted;
static const char *_Atomic shortfall;

void collections_init(struct ledger *the_ledger)
{
    ledger = the_ledger;
}

bool collections_refresh(void)
{
    pthread_mutex_lock(&mutex);
    if (source == LOG) {
        logfile_read(&file, &gclog);
    } else if (source == EVENTS) {
        pause_refresh(&under_way, ledger);
    } else {
        ledger_catch_up(ledger);
        ledger_show_pause(ledger);
    }
    bool pausing = count_get(&ledger->collector->pause_began_ns);
    pthread_mutex_unlock(&mutex);
    return pausing;
}

void collections_finish(void)
{
    pthread_mutex_lock(&mutex);
    gclog_finish(&gclog);
    pthread_mutex_unlock(&mutex);
}

/*
 * Moves between the counters and the log at a moment when both have seen the same. Any JNI call
 * waits for a pause to end, so if the counters stand still across one and a read of the log, no
 * pause is half in either.
 */
static void hand_over(JNIEnv *jni, enum source next)
{
    for (int tries = 1; source != next; tries++) {
        struct reading before = ledger_read(ledger);
        (*jni)->ExceptionClear(jni);
        pthread_mutex_lock(&mutex);
        logfile_read(&file, next == LOG ? NULL : &gclog);
        if (next == LOG)
            ledger_catch_up(ledger);
        struct reading after = ledger_read(ledger);
        if (tries == HANDOVER_TRIES || memcmp(&before, &after, sizeof after) == 0) {
            if (next == LOG)
                gclog_init(&gclog, ledger);
            else
                ledger_pass_over(ledger, &after, true);
            source = next;
        }
        pthread_mutex_unlock(&mutex);
    }
}

static bool follow_log(JNIEnv *jni, bool watched)
{
    if (source == LOG && (!watched || logfile_is_worn(&file)))
        hand_over(jni, COUNTERS);
    if (source == COUNTERS && file_is_open) {
        logfile_read(&file, NULL);
        file_is_open = !logfile_close(&file, jni);
    }
    if (watched && !file_is_open && (file_is_open = logfile_open(&file, jni, ledger->family)))
        hand_over(jni, LOG);
    shortfall = watched && source != LOG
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
        pause_begin(&under_way, ledger);
    pthread_mutex_unlock(&mutex);
}

static void JNICALL on_finish(jvmtiEnv *jvmti)
{
    (void)jvmti;
    pthread_mutex_lock(&mutex);
    if (under_way.began_ns)
        pause_end(&under_way, ledger);
    pthread_mutex_unlock(&mutex);
}

static bool follow_events(bool watched)
{
    if (watched == (source == EVENTS))
        return true;
    eden_used_bytes(ledger);
    tooling_callbacks()->GarbageCollectionStart = on_start;
    tooling_callbacks()->GarbageCollectionFinish = on_finish;
    if (!tooling_enable(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, watched) ||
        !tooling_enable(JVMTI_EVENT_GARBAGE_COLLECTION_START, watched))
        return false;
    pthread_mutex_lock(&mutex);
    ledger_catch_up(ledger);
    source = watched ? EVENTS : COUNTERS;
    under_way = (struct pause){0};
    pthread_mutex_unlock(&mutex);
    return true;
}

bool collections_watch(JNIEnv *jni, bool watched, bool may_use_jvmti)
{
    bool settled;
    if (logfile_is_possible()) {
        settled = follow_log(jni, watched);
    } else {
        /* The counters of the concurrent collectors say too little about a pause. */
        bool possible = may_use_jvmti && ledger->family != ZGC && ledger->family != SHENANDOAH;
        settled = follow_events(watched && possible);
        shortfall = ledger->release == 8
                        ? "JDK 8 tells only of whole pauses: no phases within, no concurrent work."
                        : "Phases need the module jdk.management, which this Java runtime lacks.";
    }
    stopwatch_run(&counted, source != COUNTERS);
    return settled;
}

static const char *reasons_note(bool watched)
{
    static char note[CAUSE_BYTES + 96];
    char text[CAUSE_BYTES];
    if (watched && source == COUNTERS && shortfall)
        return shortfall;
    if (source == EVENTS && !ledger->counters.cause.data)
        return "On this JVM causes come from its counters, which -XX:-UsePerfData has turned off.";
    for (size_t i = 0; i < MAX_REASONS; i++)
        if (count_get(&ledger->collector->reasons[i].count))
            return NULL;
    const char *cause = counter_cause(ledger->counters.last_cause, text);
    snprintf(note, sizeof note, "%s%s%s",
             watched ? "No collection since the attach" : "Causes are counted only while watched",
             cause ? "; the last was for " : "", cause ? cause : "");
    return note;
}

void collections_describe(bool watched, uint64_t allocation_counted_ns)
{
    struct about *about = ledger->agent->about;
    uint64_t ns = stopwatch_read_ns(&counted);
    struct counted *fields = about[TABLE_GC].counted;
    *fields++ = (struct counted){"allocated_bytes", allocation_counted_ns};
    if (ledger_times_pauses(ledger)) {
        *fields++ = (struct counted){"reclaimed_bytes", ns};
        *fields++ = (struct counted){"concurrent_ns", ns};
        *fields = (struct counted){ledger_counts_collections(ledger) ? NULL : "count", ns};
    } else {
        *fields = (struct counted){"", ns};
    }
    about[TABLE_REASONS].counted[0] = about[TABLE_PHASES].counted[0] = (struct counted){"", ns};
    about[TABLE_REASONS].note = reasons_note(watched);
    about[TABLE_PHASES].note = shortfall                    ? shortfall
                               : !about[TABLE_REASONS].note ? NULL
                               : watched                    ? "No collection since the attach"
                                         : "Phases are counted only while watched";
}
