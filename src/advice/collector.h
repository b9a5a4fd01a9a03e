/* The rules about the time that the collector takes. */
#ifndef ADVICE_COLLECTOR_H
#define ADVICE_COLLECTOR_H

#include "src/advice/rule_context.h"

void check_gc_time(struct rule_context *context);
void check_explicit_gc(struct rule_context *context);

/* The row of `allocations` that allocates the most, and its share of all. */
struct allocator {
    const struct row *row; /* NULL unless it has a fifth */
    double share;
};

/* Call it for every sample, so that the sites are followed. */
struct allocator rule_top_allocator(struct rule_context *context);
/* Says as evidence what that site allocates, and blames it. */
void say_allocator(struct rule_context *context, struct allocator allocator);

#endif
