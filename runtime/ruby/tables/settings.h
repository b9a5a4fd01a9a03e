/*
 * The RUBY_GC_* settings, judged as Ruby judges them. Each is sent as the value in force, then a
 * remark: "16777216 (default)", "67108864 (default 16777216)", "16777216 (default; 64x is
 * invalid)". One that is set but means nothing to this version is "ignored by Ruby 3.3 (set to 9)".
 */
#ifndef RUBY_TABLES_SETTINGS_H
#define RUBY_TABLES_SETTINGS_H

#include "runtime/probe/counters/metadata.h"

/* Looks a variable up in the environment that Ruby started with, as getenv does. */
typedef char *settings_source(const char *name);

/* `version` is 301 for 3.1. */
void settings_declare(struct definitions *settings, int version, settings_source *variable);

#endif
