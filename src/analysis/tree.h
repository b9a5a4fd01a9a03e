/* A process and its descendants as one target: their sum, and a table of the members. */
#ifndef SRC_ANALYSIS_TREE_H
#define SRC_ANALYSIS_TREE_H

#include "src/analysis/outliers.h"
#include "src/analysis/tree_totals.h"

/* What /proc says of one member now. A figure that is not known is -1. */
struct member_reading {
    int pid, parent;
    char title[256];
    const char *state;
    bool is_answering;
    int64_t age_ns, cpu_ns;
    int64_t reaped_cpu_ns; /* of the children that it has waited for */
    int64_t rss_bytes, swap_bytes, anonymous_bytes;
    int64_t share_bytes; /* its part of RSS, where a shared page counts once */
};

struct member {
    struct contribution contribution;
    struct member_reading reading; /* its pid is 0 until it has been read */
    struct usage_history usage;
    /* The CPU time of its children that has been counted while they ran. */
    int64_t counted_children_ns;
};

struct tree {
    struct member **members;
    size_t member_count;
    struct tree_totals totals;
    int64_t cpu_ns;
    bool from_start;
    /* When the first sum was made, by the monotonic clock, and the members' uptime then. */
    double began_ns, first_uptime_ns;
    const struct schema *typical; /* of a member that stands for the others, or NULL */
};

/* `from_start` says that no member is older than the watch, as in a command that gctop started. */
struct tree *tree_new(bool from_start);
void tree_free(struct tree *tree);
/*
 * To be given every sample of every member, so that one that ends between two sums counts too.
 * `previous` is the one that was given before it, or NULL.
 */
void tree_take(struct tree *tree, int pid, const struct sample *previous,
               const struct sample *sample);
/* Fills an empty sample, and forgets members with no reading. `root` is a `host` row, or NULL. */
void tree_sum(struct tree *tree, const struct member_reading *readings, size_t count,
              const struct row *root, struct sample *sum);
/*
 * Puts a filled sum through a line, like any agent's sample, since the history and recordings keep
 * lines. That also gives it its rates. NULL if it is past the limits of a line.
 */
struct sample *tree_complete(const struct sample *sum, const struct sample *previous);

/* Sets what a row of `members` takes from the member's own sample. */
void tree_describe_member(struct row *row, const struct sample *sample);
/* Appends a member's advice as the tree's. `others` is how many more members have that rule's. */
void tree_pass_on_advice(struct advice_list *list, const struct advice *piece,
                         const struct row *member, size_t others);

#endif
