#include "runtime/outside/waits/places.h"

#include <stdlib.h>
#include <string.h>

/* Past the first limit a new stack keeps only its inner calls, so that few more are told apart. */
enum { TABLE_SIZE = 1 << 14, WHOLE_PLACES = TABLE_SIZE / 2, MAX_PLACES = TABLE_SIZE * 3 / 4 };
enum { SHORTENED_CALLS = 6, CACHED_CALLS = 4093 };

/* The frames of one return address, which many stacks share. */
struct named_call {
    uint64_t address;
    size_t count;
    struct named_frame *frames;
};

static const struct named_call *name_call(struct places *places, uint64_t address)
{
    struct named_call *call = &places->calls[address % CACHED_CALLS];
    if (call->address == address)
        return call;
    struct named_frame frames[MAX_NAMED_FRAMES];
    size_t count = code_name_frames(address_space_code, places->space, &address, 1, frames);
    free(call->frames);
    *call = (struct named_call){.address = address, .frames = calloc(count, sizeof *frames)};
    if (call->frames)
        memcpy(call->frames, frames, (call->count = count) * sizeof *frames);
    return call;
}

/* Finds the outermost known function below the user's code, and returns where that code begins. */
static size_t explain(struct place *place, const struct named_frame *frames, size_t count)
{
    size_t callers = 0;
    /* Whatever is inlined into a known function is a part of it. */
    bool in_user_code = false;
    for (size_t i = 0; i < count && !(in_user_code && frames[i].call != frames[i - 1].call); i++) {
        const struct lock_frame *known = lock_frames_find(frames[i].text);
        if (known && known->is_site) {
            place->site = known;
            break;
        }
        in_user_code =
            !known && (in_user_code || (frames[i].author == CODE_USER && frames[i].has_function));
        if (known) {
            place->frame = known;
            callers = i + 1;
        }
    }
    return callers < count ? callers : count - 1;
}

static void name_place(struct places *places, struct place *place, const uint64_t *returns,
                       size_t calls)
{
    struct named_frame frames[MAX_NAMED_FRAMES];
    const char *texts[MAX_NAMED_FRAMES];
    size_t count = 0;
    for (size_t i = 0; i < calls; i++) {
        const struct named_call *call = name_call(places, returns[i]);
        for (size_t j = 0; j < call->count && count < MAX_NAMED_FRAMES; j++, count++) {
            frames[count] = call->frames[j];
            frames[count].call = i;
            texts[count] = frames[count].text;
        }
    }
    if (!count)
        return;
    place->in_libc = frames->author == CODE_LIBRARY && !stack_frame_matches(*texts, "syscall ");
    size_t site = explain(place, frames, count);
    site += code_site(frames + site, count - site);
    place->stack = stack_store_intern_texts(places->stacks, texts, count, texts[site]);
}

static struct place *find_entry(struct places *places, const uint64_t *returns, size_t count,
                                uint64_t *hash)
{
    *hash = returns_hash(returns, count);
    size_t at = (*hash >> 32) % TABLE_SIZE;
    while (places->table[at].hash && places->table[at].hash != *hash)
        at = (at + 1) % TABLE_SIZE;
    return &places->table[at];
}

struct place *places_find(struct places *places, const uint64_t *returns, size_t count)
{
    if (!count ||
        (!places->table && !(places->table = calloc(TABLE_SIZE, sizeof *places->table))) ||
        (!places->calls && !(places->calls = calloc(CACHED_CALLS, sizeof *places->calls))))
        return NULL;
    uint64_t hash;
    struct place *place = find_entry(places, returns, count, &hash);
    if (!place->hash && places->count >= WHOLE_PLACES && count > SHORTENED_CALLS)
        place = find_entry(places, returns, count = SHORTENED_CALLS, &hash);
    if (place->hash || places->count == MAX_PLACES)
        return place->hash ? place : NULL;

    uint64_t began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    place->hash = hash;
    places->count++;
    name_place(places, place, returns, count);
    places->naming_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
    return place;
}

void places_free(struct places *places)
{
    for (size_t i = 0; places->calls && i < CACHED_CALLS; i++)
        free(places->calls[i].frames);
    free(places->calls);
    free(places->table);
}
