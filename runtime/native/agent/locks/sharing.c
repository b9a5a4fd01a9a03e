/* The agent's side of runtime/common/other_locks.h. */
#include "runtime/common/other_locks.h"
#include "runtime/native/agent/locks/slots.h"
#include "runtime/native/agent/process/channel.h"

void gctop_native_ignore(const void *lock)
{
    struct region_lock *slot = tracker_is_wanted() ? slots_search(lock, NULL) : NULL;
    if (slot)
        slot->is_ignored = true;
}

void gctop_native_other_locks(void (*visit)(const struct other_lock *other))
{
    struct other_lock other;
    int fd = tracker_if_started() ? channel_ask(tracker_launch()) : -1;
    while (channel_receive(fd, &other, sizeof other))
        visit(&other);
}
