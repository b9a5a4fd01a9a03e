/* Memory that keeps growing: the general rules, and their parts for a runtime's own. */
#ifndef ADVICE_GROWTH_H
#define ADVICE_GROWTH_H

#include "src/advice/rule_context.h"

void check_live_growth(struct rule_context *context);
void check_rss_growth(struct rule_context *context);
void check_near_limit(struct rule_context *context);

/* The row of `allocations` whose live bytes grow the fastest, and how fast that site's do. */
struct leak_site {
    const struct row *row; /* NULL if no site stands out */
    double bytes_per_s;
};

/*
 * Call it for every sample, so that the sites are followed. A site stands out if it keeps a fifth
 * of `bytes_per_s`. `eligible` may be NULL.
 */
struct leak_site rule_leak_site(struct rule_context *context, double bytes_per_s,
                                bool (*eligible)(const struct row *row));
/* Says as evidence what that site keeps, and blames it. */
void say_leak_site(struct rule_context *context, struct leak_site site);
/* The remedy: the site if there is one, or else that deep probes would name it, or how to look. */
void say_leak_remedy(struct rule_context *context, struct leak_site site);
/*
 * Says as evidence when the nearest limit will be reached: the cgroup's, the machine's, or `limit`,
 * which is the trend's own and is called `limit_name`. `limit` may be NAN.
 */
void say_time_left(struct rule_context *context, struct trend trend, double limit,
                   const char *limit_name);

#endif
