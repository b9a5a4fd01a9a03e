#include "src/advice/words.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "src/base/code_name.h"
#include "src/base/number.h"
#include "src/base/problem.h"

static struct words measure(double value, const char *unit)
{
    struct words words;
    double tenths = round(value * 10);
    snprintf(words.text, sizeof words.text, "%.*f%s", tenths < 1000 && fmod(tenths, 10) != 0,
             fmin(value, 1e19), unit);
    return words;
}

struct words words_bytes(double bytes)
{
    static const char *const units[] = {" bytes", " KiB", " MiB", " GiB", " TiB"};
    size_t unit = number_scale(&bytes, 1024, LENGTH(units) - 1);
    return measure(bytes, units[unit]);
}

struct words words_seconds(double seconds)
{
    return seconds < 1e-3        ? measure(seconds * 1e6, " us")
           : seconds < 1         ? measure(seconds * 1e3, " ms")
           : seconds < 120       ? measure(seconds, " s")
           : seconds < 7200      ? measure(round(seconds / 60), " min")
           : seconds < 2 * 86400 ? measure(seconds / 3600, " h")
                                 : measure(seconds / 86400, " days");
}

struct words words_count(double count)
{
    struct words words;
    if (!(count >= 999.5 && count < 1e19))
        return measure(count < 10 ? count : round(count), "");
    snprintf(words.text, sizeof words.text, "%s", number_with_commas(round(count)).text);
    return words;
}

struct words words_percent(double share)
{
    return measure(share < 0.1 ? share * 100 : round(share * 100), "%");
}

struct words words_format(const char *format, ...)
{
    struct words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

static bool is_within_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* What is still too long loses its middle, as its end often tells it from the next. */
struct words words_name(const char *name, int most)
{
    char shorter[4096];
    name = name ? name : "-";
    if (strlen(name) < sizeof shorter)
        name = code_name_shorten(shorter, sizeof shorter, name, most);
    size_t length = strlen(name), tail = (size_t)(most - 3) / 2, head = (size_t)most - 3 - tail;
    if (length <= (size_t)most)
        return words_format("%s", name);
    while (head && is_within_character(name[head]))
        head--;
    while (is_within_character(name[length - tail]))
        tail--;
    return words_format("%.*s...%s", (int)head, name, name + length - tail);
}

static char *longest_word(char *sentence)
{
    char *longest = sentence;
    for (char *at = sentence; *at; at++)
        if (strcspn(at, " ") > strcspn(longest, " "))
            longest = at;
    return longest;
}

void words_fit(char *sentence, size_t most)
{
    enum { SHORTEST_NAME = 14 };
    while (strlen(sentence) > most) {
        char *word = longest_word(sentence);
        int length = (int)strcspn(word, " "), excess = (int)(strlen(sentence) - most);
        if (length <= SHORTEST_NAME)
            return;
        /* No name loses more than a third at once, so that two long ones share the loss. */
        int room = max(SHORTEST_NAME, length - min(excess, length / 3));
        struct words cut = words_name(words_format("%.*s", length, word).text, min(room, 100));
        memcpy(word, cut.text, strlen(cut.text));
        memmove(word + strlen(cut.text), word + length, strlen(word + length) + 1);
    }
}
