/* Figures as they read within a sentence: "12.4 MiB", "3.2 s", "1,204", "41%". */
#ifndef ADVICE_WORDS_H
#define ADVICE_WORDS_H

#include <stddef.h>

struct words {
    char text[160];
};

struct words words_bytes(double bytes);
struct words words_seconds(double seconds);
struct words words_count(double count);
/* `share` is 1 for 100%. */
struct words words_percent(double share);
struct words words_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A name or a frame from the target, cut to at most `most` characters, up to 100. NULL is "-". */
struct words words_name(const char *name, int most);
/* Cuts the longest words, which are names, until the sentence has at most `most` bytes. */
void words_fit(char *sentence, size_t most);

/* For use within one expression. */
#define BYTES(bytes) (words_bytes(bytes).text)
#define SECONDS(seconds) (words_seconds(seconds).text)
#define COUNT(count) (words_count(count).text)
#define PERCENT(share) (words_percent(share).text)
#define NAME(name, most) (words_name(name, most).text)

#endif
