#include "runtime/native/server/names/wrappers.h"

#include <ctype.h>
#include <string.h>

static const char *const lock_words[] = {
    "lock",  "unlock", "trylock", "rdlock", "wrlock", "rwlock", "acquire",   "release", "enter",
    "leave", "guard",  "locker",  "mutex",  "latch",  "wait",   "timedwait", NULL};
/* A function that makes one particular lock is a good name for it. */
static const char *const making_words[] = {"make", "new", "create", "init", NULL};
static const char *const allocator_endings[] = {
    "alloc", "allocate", "strdup", "strndup", "memdup", "operator new", "operator new[]", NULL};

static const char *const allocator_parts[] = {"malloc", "calloc", "realloc", NULL};

struct span {
    const char *start, *end;
};

/* The function's name without its scopes. A frame ends with a space and its place. */
static struct span own_name(const char *frame)
{
    const char *end = strrchr(frame, ' '), *start = end ? end : frame;
    while (start > frame && start[-1] != ':')
        start--;
    return (struct span){.start = start, .end = end ? end : frame};
}

/* Words are split by underscores and capitals. */
static bool starts_word(struct span name, const char *at)
{
    return at == name.start || at == name.end || !isalpha((unsigned char)at[-1]) ||
           !islower((unsigned char)*at);
}

static const char *find_ending(struct span name, const char *ending)
{
    size_t length = strlen(ending);
    bool ends_so = (size_t)(name.end - name.start) >= length &&
                   strncasecmp(name.end - length, ending, length) == 0;
    return ends_so ? name.end - length : NULL;
}

bool wrappers_name_a_lock(const char *frame)
{
    struct span name = own_name(frame);
    for (const char *const *word = making_words; *word; word++)
        if (strncasecmp(name.start, *word, strlen(*word)) == 0)
            return false;
    for (const char *const *word = lock_words; *word; word++) {
        const char *at = find_ending(name, *word);
        if (at && starts_word(name, at))
            return true;
    }
    return false;
}

bool wrappers_name_an_allocator(const char *frame)
{
    struct span name = own_name(frame);
    for (const char *const *part = allocator_parts; *part; part++)
        if (memmem(name.start, name.end - name.start, *part, strlen(*part)))
            return true;
    for (const char *const *ending = allocator_endings; *ending; ending++)
        if (find_ending(name, *ending))
            return true;
    return false;
}
