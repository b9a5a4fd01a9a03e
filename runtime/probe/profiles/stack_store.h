/*
 * Interned call stacks, for the holders, waits and allocations tables and for any stack cell.
 *
 * A frame is a text, and a stack is a list of frames, innermost first. Both get a number that lasts
 * as long as the store, so a caller may remember the frame of an address or a method id.
 * Any thread may make any call, though not from a signal handler. Memory comes from mmap, never
 * from malloc, and only a frame or stack that is new takes a lock.
 *
 * When the store is three quarters full, new stacks are cut a few frames above their site. When it
 * is full, they become NO_STACK. Both are counted.
 */
#ifndef PROBE_STACK_STORE_H
#define PROBE_STACK_STORE_H

#include "runtime/probe/counters/table.h"

enum { NO_FRAME = 0, NO_STACK = 0, MAX_STORED_FRAMES = 1 << 15, MAX_STACK_NODES = 1 << 17 };

struct stack_storage;

/* Zeroed memory is a valid start. */
struct stack_store {
    /* Optional, ended by NULL: patterns of the frames that are not the user's own code. */
    const char *const *library;
    count_t shortened, dropped;
    struct stack_storage *_Atomic storage;
};

/* A pattern is a prefix of the frame, or after a '*', a text anywhere in it. */
bool stack_frame_matches(const char *frame, const char *pattern);

/* `in_library` is for what the patterns cannot tell, such as the module. NO_FRAME if it is full. */
uint32_t stack_store_frame(struct stack_store *store, const char *text, bool in_library);
/*
 * Keeps the innermost MAX_STACK_DEPTH frames. `site` is NO_FRAME for the first frame of the user's
 * own, or else the innermost. It may also be a text that is none of the frames.
 */
uint32_t stack_store_intern(struct stack_store *store, const uint32_t *frames, size_t depth,
                            uint32_t site);
/* The same from texts. `site` may be NULL. */
uint32_t stack_store_intern_texts(struct stack_store *store, const char *const *frames,
                                  size_t depth, const char *site);

/* NULL for NO_FRAME. The text lasts as long as the store. */
const char *stack_store_frame_text(const struct stack_store *store, uint32_t frame);
/* These accept NO_STACK. The texts last as long as the store. */
const char *stack_store_site(const struct stack_store *store, uint32_t stack);
bool stack_store_site_is_library(const struct stack_store *store, uint32_t stack);
size_t stack_store_texts(const struct stack_store *store, uint32_t stack,
                         const char *frames[MAX_STACK_DEPTH]);
/* Depends on the texts alone, so it is the same in every process. */
uint64_t stack_store_hash(const struct stack_store *store, uint32_t stack);
/* Fills a row's stack cell. */
void stack_store_fill(const struct stack_store *store, uint32_t stack, struct row *row,
                      size_t column);
/* Adds the lost stacks to `dropped`, and a note if any were cut or lost. */
void stack_store_describe(const struct stack_store *store, struct about *about);

/* No other thread may be using the store. It can be used again, with new numbers. */
void stack_store_free(struct stack_store *store);

#endif
