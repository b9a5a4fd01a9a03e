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

static const struct usage_point *newest(const struct usage_points *points)
{
    return &points->at[points->count - 1];
}

static void append(struct usage_points *points, struct usage_point point, double step_s)
{
    if (points->count && point.at_s - newest(points)->at_s < step_s)
        return;
    if (points->count == USAGE_POINTS)
        memmove(points->at, points->at + 1, --points->count * sizeof point);
    points->at[points->count++] = point;
}

void outliers_note(struct usage_history *usage, const char *title, double age_s,
                   struct usage_point point)
{
    outliers_role(title, usage->role);
    usage->age_s = age_s;
    append(&usage->seconds, point, 0.9);
    append(&usage->minutes, point, 59);
}

/* The newest point that is at least so old, or else the oldest. */
static const struct usage_point *point_before(const struct usage_history *usage, double ago_s)
{
    double at_s = newest(&usage->seconds)->at_s - ago_s;
    const struct usage_points *points =
        usage->seconds.at[0].at_s <= at_s ? &usage->seconds : &usage->minutes;
    size_t i = points->count - 1;
    while (i && points->at[i].at_s > at_s)
        i--;
    return &points->at[i];
}

static double watched_s(const struct usage_history *usage)
{
    return newest(&usage->seconds)->at_s - usage->minutes.at[0].at_s;
}

static double size_of(const struct usage_history *usage, double window_s)
{
    (void)window_s;
    return newest(&usage->seconds)->private_bytes;
}

static double growth_of(const struct usage_history *usage, double window_s)
{
    return size_of(usage, 0) - point_before(usage, window_s)->private_bytes;
}

static double cpu_share_of(const struct usage_history *usage, double window_s)
{
    const struct usage_point *from = point_before(usage, window_s), *to = newest(&usage->seconds);
    return (to->cpu_s - from->cpu_s) / (to->at_s - from->at_s);
}

static double gc_share_of(const struct usage_history *usage, double window_s)
{
    const struct usage_point *from = point_before(usage, window_s), *to = newest(&usage->seconds);
    return (to->gc_s - from->gc_s) / (to->at_s - from->at_s);
}

struct peers {
    const struct usage_history **at;
    size_t count;
    double *values; /* room for one of each */
};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of two in the middle, the higher. NAN if no peer has the figure. */
static double median(const struct peers *peers,
                     double (*figure)(const struct usage_history *, double), double window_s)
{
    size_t count = 0;
    for (size_t i = 0; i < peers->count; i++)
        count += isfinite(peers->values[count] = figure(peers->at[i], window_s));
    qsort(peers->values, count, sizeof *peers->values, by_value);
    return count ? peers->values[count / 2] : NAN;
}

/* Each third of the window must have its part, which a single step does not give. */
static bool grows_steadily(const struct usage_history *usage, double window_s)
{
    double grown = growth_of(usage, window_s);
    for (int third = 0; third < 3; third++) {
        double before = growth_of(usage, window_s * (third + 1) / 3);
        if (!(before - growth_of(usage, window_s * third / 3) >= grown / 10))
            return false;
    }
    return grown >= MIN_GROWTH_BYTES;
}

/* The longest window over which it has grown and its peers have not; or 0. */
static double growing_window_s(const struct usage_history *usage, const struct peers *peers)
{
    static const double windows_s[] = {1800, 600, 180, 28, SHORTEST_WINDOW_S};
    for (size_t i = 0; i < LENGTH(windows_s); i++)
        if (watched_s(usage) >= windows_s[i] && grows_steadily(usage, windows_s[i]) &&
            median(peers, growth_of, windows_s[i]) * TIMES_THE_USUAL <
                growth_of(usage, windows_s[i]))
            return windows_s[i];
    return 0;
}

static bool are_warm(const struct usage_history *usage, const struct peers *peers)
{
    size_t warm = 0;
    for (size_t i = 0; i < peers->count; i++)
        warm += peers->at[i]->age_s >= fmin(usage->age_s / 2, WARM_S);
    return warm == peers->count || warm > peers->count / 2 + 1;
}

static struct outlier judge_memory(const struct usage_history *usage, const struct peers *peers)
{
    struct outlier outlier = {.own = size_of(usage, 0), .usual = median(peers, size_of, 0)};
    double excess = outlier.own - outlier.usual;
    if (!(excess >= fmax(MIN_GROWTH_BYTES, outlier.usual / 4)))
        return outlier;
    double window_s = growing_window_s(usage, peers);
    if (window_s) {
        outlier.oddity = ODD_GROWING;
        outlier.grown_bytes = growth_of(usage, window_s);
        outlier.over_s = newest(&usage->seconds)->at_s - point_before(usage, window_s)->at_s;
    } else if (usage->outlier.oddity == ODD_GROWING || usage->outlier.oddity == ODD_LARGE ||
               (excess >= fmax(MIN_EXCESS_BYTES, outlier.usual) && are_warm(usage, peers) &&
                usage->age_s >= SHORTEST_WINDOW_S)) {
        outlier.oddity = ODD_LARGE;
    }
    return outlier;
}

static struct outlier judge_share(const struct usage_history *usage, const struct peers *peers,
                                  enum oddity oddity)
{
    double (*figure)(const struct usage_history *, double) =
        oddity == ODD_BUSY ? cpu_share_of : gc_share_of;
    struct outlier outlier = {.own = figure(usage, SHORTEST_WINDOW_S), .over_s = SHORTEST_WINDOW_S};
    /* A worker that is starting up is busy, and collects often. */
    if (watched_s(usage) < SHORTEST_WINDOW_S || usage->age_s < 6 * SHORTEST_WINDOW_S ||
        !(outlier.own >= (oddity == ODD_BUSY ? BUSY_SHARE : COLLECTING_SHARE)))
        return outlier;
    outlier.usual = median(peers, figure, SHORTEST_WINDOW_S);
    outlier.oddity = outlier.own >= TIMES_THE_USUAL * outlier.usual ? oddity : NOT_ODD;
    return outlier;
}

void outliers_judge(struct usage_history *const *histories, size_t count)
{
    struct peers peers = {.at = must(calloc(count + 1, sizeof(struct usage_history *))),
                          .values = must(calloc(count + 1, sizeof *peers.values))};
    for (size_t i = 0; i < count; i++) {
        peers.count = 0;
        for (size_t k = 0; k < count; k++)
            if (k != i && strcmp(histories[k]->role, histories[i]->role) == 0)
                peers.at[peers.count++] = histories[k];
        struct outlier outlier = judge_memory(histories[i], &peers);
        if (!outlier.oddity)
            outlier = judge_share(histories[i], &peers, ODD_COLLECTING);
        if (!outlier.oddity)
            outlier = judge_share(histories[i], &peers, ODD_BUSY);
        outlier.peer_count = peers.count;
        histories[i]->outlier = outlier;
    }
    free(peers.values);
    free((void *)peers.at);
}
