/* Pseudo-random numbers for property tests: the same in every run, unless $SEED is set. */
#ifndef TESTS_SUPPORT_SEEDED_H
#define TESTS_SUPPORT_SEEDED_H

#include <stdlib.h>

static inline void seeded_start(void)
{
    const char *seed = getenv("SEED");
    srand48(seed ? strtol(seed, NULL, 10) : 1);
}

static inline long seeded_below(long limit)
{
    return lrand48() % limit;
}

/* Up to `size` - 1 bytes of text, broken UTF-8, control characters, wide and combining ones. */
static inline void seeded_text(char *text, size_t size)
{
    static const char *const pieces[] = {"a",
                                         "Z9",
                                         " ",
                                         "\"",
                                         "\\",
                                         "\033[2J",
                                         "\n",
                                         "é",
                                         "日本",
                                         "😀",
                                         "\xcc\x81",
                                         "\xff",
                                         "\xc3",
                                         "\xed\xa0\x80",
                                         "\xc0\x80",
                                         "\xc2\x9b",
                                         "\xf4\x90\x80\x80"};
    size_t length = 0;
    for (long count = seeded_below(12); count > 0 && length + 8 < size; count--)
        for (const char *at = pieces[seeded_below(sizeof pieces / sizeof *pieces)]; *at; at++)
            text[length++] = *at;
    text[length] = '\0';
}

#endif
