/* The addresses that a Go program has reserved for its heap, goroutine stacks included. */
#ifndef OUTSIDE_GO_ARENA_H
#define OUTSIDE_GO_ARENA_H

#include "runtime/outside/go/program.h"
#include "runtime/probe/server/agent.h"

bool go_arena_find(const struct go_program *program, struct memory_range *range);

#endif
