/* Which of a tree's members is unlike the others that do the same job. */
#ifndef SRC_ANALYSIS_OUTLIERS_H
#define SRC_ANALYSIS_OUTLIERS_H

#include <stdbool.h>
#include <stddef.h>

enum { USAGE_POINTS = 32, ROLE_BYTES = 64 };

struct usage_point {
    double at_s;
    double private_bytes, cpu_s, gc_s; /* each may be NAN */
};

enum oddity { NOT_ODD, ODD_GROWING, ODD_LARGE, ODD_COLLECTING, ODD_BUSY };

/* The figures are bytes, or shares of a core. */
struct outlier {
    enum oddity oddity;
    double own, usual; /* the second is the median of its peers */
    size_t peer_count;
    double grown_bytes, over_s;
};

/* One member over time. Zeroed memory is an empty one. */
struct usage_history {
    char role[ROLE_BYTES];
    double age_s;
    /* The last half minute, and the last half hour; the oldest first. */
    struct usage_points {
        struct usage_point at[USAGE_POINTS];
        size_t count;
    } seconds, minutes;
    struct outlier outlier;
};

/* The start of a title without its numbers, which workers of one kind have in common. */
void outliers_role(const char *title, char role[static ROLE_BYTES]);
void outliers_note(struct usage_history *usage, const char *title, double age_s,
                   struct usage_point point);
/* Sets the `outlier` of each. */
void outliers_judge(struct usage_history *const *histories, size_t count);

#endif
