/* The rules about the GVL: one thread that hogs it, and too many that share it. */
#ifndef RUNTIMES_RUBY_GVL_H
#define RUNTIMES_RUBY_GVL_H

#include "src/advice/rule_context.h"

#define GVL_HOG_RULE "ruby_gvl_hog"

/* Behind a hog, whoever holds another lock waits for the GVL too, so that lock only seems hot. */
bool ruby_claims_lock(const struct rule_context *context, const struct row *lock);
void check_ruby_gvl_hog(struct rule_context *context);
void check_ruby_gvl(struct rule_context *context);

#endif
