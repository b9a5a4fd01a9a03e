#include "src/analysis/outliers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

#define MIB (1024.0 * 1024.0)
/* To grow, it must have gained this much, and be this much and a quarter above its peers. */
#define MIN_GROWTH_BYTES (16 * MIB)
/* To be large, it must be this much and twice its peers. */
#define MIN_EXCESS_BYTES (100 * MIB)
#define BUSY_SHARE 0.8
#define COLLECTING_SHARE 0.15

enum {
    ROLE_WORDS = 3,
    SHORTEST_WINDOW_S = 10,
    /* A peer that is younger than this, and than half the member's age, is still warming up. */
    WARM_S = 600,
    TIMES_THE_USUAL = 4
};

void outliers_role(const char *title, char role[static ROLE_BYTES])
{
    size_t length = 0, words = 0;
    for (; *title && length < ROLE_BYTES - 1 && (words += *title == ' ') < ROLE_WORDS; title++)
        if (!isdigit((unsigned char)*title))
            role[length++] = *title;
    role[length] = '\0';
}

static const struct course_point *newest(const struct course_points *points)
{
    return &points->at[points->count - 1];
}

static void append(struct course_points *points, struct course_point point, double step_s)
{
    if (points->count && point.at_s - newest(points)->at_s < step_s)
        return;
    if (points->count == COURSE_POINTS)
        memmove(points->at, points->at + 1, --points->count * sizeof point);
    points->at[points->count++] = point;
}

void outliers_note(struct course *course, const char *title, double age_s,
                   struct course_point point)
{
    outliers_role(title, course->role);
    course->age_s = age_s;
    append(&course->seconds, point, 0.9);
    append(&course->minutes, point, 59);
}

/* The newest point that is at least so old, or else the oldest. */
static const struct course_point *point_before(const struct course *course, double ago_s)
{
    double at_s = newest(&course->seconds)->at_s - ago_s;
    const struct course_points *points =
        course->seconds.at[0].at_s <= at_s ? &course->seconds : &course->minutes;
    size_t i = points->count - 1;
    while (i && points->at[i].at_s > at_s)
        i--;
    return &points->at[i];
}

static double watched_s(const struct course *course)
{
    return newest(&course->seconds)->at_s - course->minutes.at[0].at_s;
}

static double size_of(const struct course *course, double window_s)
{
    (void)window_s;
    return newest(&course->seconds)->private_bytes;
}

static double growth_of(const struct course *course, double window_s)
{
    return size_of(course, 0) - point_before(course, window_s)->private_bytes;
}

static double cpu_share_of(const struct course *course, double window_s)
{
    const struct course_point *from = point_before(course, window_s),
                              *to = newest(&course->seconds);
    return (to->cpu_s - from->cpu_s) / (to->at_s - from->at_s);
}

static double gc_share_of(const struct course *course, double window_s)
{
    const struct course_point *from = point_before(course, window_s),
                              *to = newest(&course->seconds);
    return (to->gc_s - from->gc_s) / (to->at_s - from->at_s);
}

struct peers {
    const struct course **at;
    size_t count;
    double *values; /* room for one of each */
};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of two in the middle, the higher. NAN if no peer has the figure. */
static double median(const struct peers *peers, double (*figure)(const struct course *, double),
                     double window_s)
{
    size_t count = 0;
    for (size_t i = 0; i < peers->count; i++)
        count += isfinite(peers->values[count] = figure(peers->at[i], window_s));
    qsort(peers->values, count, sizeof *peers->values, by_value);
    return count ? peers->values[count / 2] : NAN;
}

/* Each third of the window must have its part, which a single step does not give. */
static bool grows_steadily(const struct course *course, double window_s)
{
    double grown = growth_of(course, window_s);
    for (int third = 0; third < 3; third++) {
        double before = growth_of(course, window_s * (third + 1) / 3);
        if (!(before - growth_of(course, window_s * third / 3) >= grown / 10))
            return false;
    }
    return grown >= MIN_GROWTH_BYTES;
}

/* The longest window over which it has grown and its peers have not; or 0. */
static double growing_window_s(const struct course *course, const struct peers *peers)
{
    static const double windows_s[] = {1800, 600, 180, 28, SHORTEST_WINDOW_S};
    for (size_t i = 0; i < LENGTH(windows_s); i++)
        if (watched_s(course) >= windows_s[i] && grows_steadily(course, windows_s[i]) &&
            median(peers, growth_of, windows_s[i]) * TIMES_THE_USUAL <
                growth_of(course, windows_s[i]))
            return windows_s[i];
    return 0;
}

static bool are_warm(const struct course *course, const struct peers *peers)
{
    size_t warm = 0;
    for (size_t i = 0; i < peers->count; i++)
        warm += peers->at[i]->age_s >= fmin(course->age_s / 2, WARM_S);
    return warm == peers->count || warm > peers->count / 2 + 1;
}

static struct outlier judge_memory(const struct course *course, const struct peers *peers)
{
    struct outlier outlier = {.own = size_of(course, 0), .usual = median(peers, size_of, 0)};
    double excess = outlier.own - outlier.usual;
    if (!(excess >= fmax(MIN_GROWTH_BYTES, outlier.usual / 4)))
        return outlier;
    double window_s = growing_window_s(course, peers);
    if (window_s) {
        outlier.oddity = ODD_GROWING;
        outlier.grown_bytes = growth_of(course, window_s);
        outlier.over_s = newest(&course->seconds)->at_s - point_before(course, window_s)->at_s;
    } else if (course->outlier.oddity == ODD_GROWING || course->outlier.oddity == ODD_LARGE ||
               (excess >= fmax(MIN_EXCESS_BYTES, outlier.usual) && are_warm(course, peers) &&
                course->age_s >= SHORTEST_WINDOW_S)) {
        outlier.oddity = ODD_LARGE;
    }
    return outlier;
}

static struct outlier judge_share(const struct course *course, const struct peers *peers,
                                  enum oddity oddity)
{
    double (*figure)(const struct course *, double) =
        oddity == ODD_BUSY ? cpu_share_of : gc_share_of;
    struct outlier outlier = {.own = figure(course, SHORTEST_WINDOW_S),
                              .over_s = SHORTEST_WINDOW_S};
    /* A worker that is starting up is busy, and collects often. */
    if (watched_s(course) < SHORTEST_WINDOW_S || course->age_s < 6 * SHORTEST_WINDOW_S ||
        !(outlier.own >= (oddity == ODD_BUSY ? BUSY_SHARE : COLLECTING_SHARE)))
        return outlier;
    outlier.usual = median(peers, figure, SHORTEST_WINDOW_S);
    outlier.oddity = outlier.own >= TIMES_THE_USUAL * outlier.usual ? oddity : NOT_ODD;
    return outlier;
}

void outliers_judge(struct course *const *courses, size_t count)
{
    struct peers peers = {.at = must(calloc(count + 1, sizeof(struct course *))),
                          .values = must(calloc(count + 1, sizeof *peers.values))};
    for (size_t i = 0; i < count; i++) {
        peers.count = 0;
        for (size_t k = 0; k < count; k++)
            if (k != i && strcmp(courses[k]->role, courses[i]->role) == 0)
                peers.at[peers.count++] = courses[k];
        struct outlier outlier = judge_memory(courses[i], &peers);
        if (!outlier.oddity)
            outlier = judge_share(courses[i], &peers, ODD_COLLECTING);
        if (!outlier.oddity)
            outlier = judge_share(courses[i], &peers, ODD_BUSY);
        outlier.peer_count = peers.count;
        courses[i]->outlier = outlier;
    }
    free(peers.values);
    free((void *)peers.at);
}
