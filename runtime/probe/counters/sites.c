#include "runtime/probe/counters/sites.h"

#include "runtime/probe/base/slab.h"

enum { PLACES = 2 * MAX_SITES, OVERFLOW = PLACES + 1 };

static struct {
    count_t hash;
    const char *_Atomic name;
} places[PLACES];
static _Atomic size_t used;

static size_t place_of(uint64_t hash)
{
    size_t at = hash % PLACES;
    for (uint64_t seen; (seen = atomic_load(&places[at].hash)) && seen != hash;)
        at = (at + 1) % PLACES;
    return at;
}

uint64_t sites_number(const char *name)
{
    if (!name)
        return 0;
    uint64_t hash = text_hash(name);
    size_t at = place_of(hash);
    if (places[at].hash != hash && used < MAX_SITES) {
        slab_lock();
        at = place_of(hash);
        const char *copy = !places[at].hash && used < MAX_SITES ? slab_copy_text(name) : NULL;
        if (copy) {
            places[at].name = copy;
            places[at].hash = hash;
            used++;
        }
        slab_unlock();
    }
    return places[at].hash == hash ? at + 1 : OVERFLOW;
}

const char *sites_name(uint64_t number)
{
    return number - 1 < PLACES ? places[number - 1].name : "(other sites)";
}
