/* A recording on the screen, and the live history saved as one. */
#include <stdlib.h>
#include <string.h>

#include "src/model/decode.h"
#include "src/model/encode.h"
#include "src/recording/recorder.h"
#include "tests/support/toy.h"

/* An hour from 10:00 UTC with a sample every ten seconds, whose heap is named after its number. */
static const char *record_an_hour(int targets)
{
    struct problem problem;
    const char *path = scratch("hour.zst");
    struct recorder *recorder = recorder_open(path, RECORDER_CREATE, 0, &problem);
    setenv("TZ", "UTC", 1);
    for (int pid = 1; pid <= targets; pid++) {
        const char *hello = textf("{\"gctop\":1,\"pid\":%d,\"name\":\"worker %d\"}", pid, pid);
        struct schema *schema = decode_hello(hello, strlen(hello), &problem);
        for (int i = 0; i <= 360; i++) {
            const char *text =
                textf("{\"gc\":{\"count\":%d},\"heaps\":[{\"id\":\"1\",\"name\":\"sample %d.\"}]}",
                      70 * i, i);
            char *line =
                encode_stamped(text, strlen(text), (36000 + 10 * i) * INT64_C(1000), NULL, NULL);
            struct sample *sample = decode_sample(schema, line, strlen(line), NULL, &problem);
            assert_true(recorder_add(recorder, sample, NULL, &problem));
            sample_release(sample);
            free(line);
        }
        schema_release(schema);
    }
    assert_true(recorder_close(recorder, &problem));
    return path;
}

static void a_recording_plays_steps_and_jumps(void **state UNUSED)
{
    static const char *const steps[][2] = {{"]", "sample 1."},
                                           {"t10:30\r", "sample 180."},
                                           {"[", "sample 179."},
                                           {"{", "sample 173."},
                                           {"t-20m\r", "sample 53."},
                                           {"t25%\r", "sample 90."},
                                           {"tnoon\r", "is no time"},
                                           {"t23:00\r", "ends earlier"},
                                           {"]", "end of the recording"},
                                           {"t10:59:30\r", "sample 357."}};
    struct term *term = TERM(80, 24, "-d", "60", record_an_hour(1));
    SEE(term, "replay 10:00:00 0%");
    for (size_t i = 0; i < LENGTH(steps); i++) {
        term_type(term, steps[i][0]);
        SEE(term, steps[i][1]);
        SEE(term, " 7/s");
    }
    SEE(term, "PAUSED 10:59:30 99%");
    term_type(term, "-------- ");
    SEE(term, "sample 360.");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void a_recording_of_a_tree_opens_on_its_picker(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "-d", "60", record_an_hour(2));
    SEE(term, "361 samples from 1970-01-01 10:00:00");
    term_type(term, "j\r");
    SEE(term, "worker 2  pid 2");
    term_type(term, ESC);
    SEE(term, "the recording's processes");
}

static void w_saves_the_history_and_never_over_a_file(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 120, 24);
    const char *path = scratch("saved.zst");
    term_type(term, textf("w\025%s\r", path));
    SEE(term, "plays them");
    long count = strtol(term_line(term, " Saved ") + strlen(" Saved "), NULL, 10);
    term_type(term, textf("w\025%s\r", path));
    SEE(term, "Not saved");
    json_t *lines = parse_lines(RUN(GCTOP, "-b", "--format", "json", path).out);
    assert_int_equal(json_array_size(lines), count);
    assert_int_equal(number_at(lines, "-1/gc/count_per_s"), 33);
}

static void advice_shows_in_the_overview_and_in_its_pane(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "-d", "0.02",
                             mock_start(NULL, "{'uptime_ns':@1000000000,'gc':{'count':@50,'time_ns'"
                                              ":@600000000,'pause_ns':@600000000}}")
                                 ->pid);
    UNTIL(strstr(term_line(term, " ! "), "60%"));
    term_type(term, "6");
    SEE(term, " Seen ");
    SEE(term, " Try ");
}

#define HOT_LOCK(wait)                                                                             \
    "{'uptime_ns':@1000000000,'locks':[{'class':'db','id':'1','tries':@900,'collisions':" wait "}" \
    "]"                                                                                            \
    "}"

/* Advice comes, and goes again. */
static struct term *watch_an_incident(void)
{
    struct mock *mock = mock_start(NULL, "{'uptime_ns':@1000000000}");
    struct term *term = TERM(100, 24, "-d", "0.02", mock->pid);
    SEE(term, "up ");
    mock_say(mock, HOT_LOCK("@500,'wait_ns':@3000000000"));
    SEE(term, " ! ");
    mock_say(mock, "{'uptime_ns':@1000000000}");
    SEE_NO(term, " ! ");
    return term;
}

static void n_goes_to_when_advice_fired_and_enter_opens_its_row(void **state UNUSED)
{
    struct term *term = watch_an_incident();
    term_type(term, textf("w\025%s\r", scratch("incident.zst")));
    SEE(term, "plays them");
    for (int replayed = 0; replayed <= 1; replayed++) {
        term_type(term, "n");
        SEE(term, "Advice fired here");
        SEE(term, "PAUSED");
        term_type(term, "6");
        SEE(term, "Enter opens its row");
        term_type(term, "\r");
        SEE(term, "─ Locks: db");
        term_type(term, "N");
        SEE(term, "No advice fired before");
        term = TERM(100, 24, "-d", "60", scratch("incident.zst"));
        SEE(term, "replay");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_recording_plays_steps_and_jumps),
        TEST(a_recording_of_a_tree_opens_on_its_picker),
        TEST(w_saves_the_history_and_never_over_a_file),
        TEST(advice_shows_in_the_overview_and_in_its_pane),
        TEST(n_goes_to_when_advice_fired_and_enter_opens_its_row),
    };
    return RUN_TESTS(tests);
}
