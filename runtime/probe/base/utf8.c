#include "runtime/probe/base/utf8.h"

#include <stdint.h>
#include <string.h>

size_t utf8_length(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (*bytes < 0x80)
        return 1;
    size_t length = *bytes >= 0xf8   ? 0
                    : *bytes >= 0xf0 ? 4
                    : *bytes >= 0xe0 ? 3
                    : *bytes >= 0xc0 ? 2
                                     : 0;
    uint32_t code = *bytes & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

/* Steps over one character or invalid byte, and returns what is sent for it. */
static const char *next_sent(const char **text, size_t *length)
{
    const char *character = *text;
    size_t valid = utf8_length(character);
    *text += valid ? valid : 1;
    *length = valid ? valid : 3;
    return valid ? character : "\xef\xbf\xbd";
}

size_t utf8_copy(char *copy, size_t size, const char *text)
{
    size_t used = 0, length;
    while (*text && !(*text & 0x80) && used + 1 < size)
        copy[used++] = *text++;
    while (*text) {
        const char *character = next_sent(&text, &length);
        if (used + length >= size)
            break;
        memcpy(copy + used, character, length);
        used += length;
    }
    copy[used] = '\0';
    return used;
}

bool utf8_is_sent_as(const char *text, const char *sent)
{
    for (size_t length; *text; sent += length) {
        const char *character = next_sent(&text, &length);
        if (strncmp(character, sent, length) != 0)
            return false;
    }
    return !*sent;
}
