/* The settings of a running Ruby. Its /proc/PID/environ is of no use: a process title overwrites
 * that. */
#ifndef OUTSIDE_RUBY_ENVIRONMENT_H
#define OUTSIDE_RUBY_ENVIRONMENT_H

#include "runtime/outside/stacks/address_space.h"
#include "runtime/probe/counters/metadata.h"

/* Declares none if the environment cannot be found. */
void ruby_environment_declare(struct address_space *space, struct definitions *settings,
                              int version);

#endif
