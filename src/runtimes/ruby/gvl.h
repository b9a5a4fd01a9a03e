/* The rules about the GVL: one thread that hogs it, and too many that share it. */
#ifndef RUNTIMES_RUBY_GVL_H
#define RUNTIMES_RUBY_GVL_H

#include "src/advice/rule_context.h"

#define GVL_HOG_RULE "ruby_gvl_hog"

bool is_ruby_gvl(const struct rule_context *context, const struct row *lock);
void check_ruby_gvl_hog(struct rule_context *context);
void check_ruby_gvl(struct rule_context *context);

#endif
