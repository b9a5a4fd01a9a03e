/*
 * Feeds the native server a region that the watched process has corrupted. The input is a list of
 * patches: an area, a byte offset into it, a length of up to 16, and that many bytes.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/native/server/names/files.h"
#include "runtime/native/server/tables/snapshot.h"
#include "runtime/probe/server/report.h"

enum { SLOTS = 16, AREA_BYTES = 256 + 16 };

#define AREA(member) offsetof(struct region, member)

static const size_t areas[] = {
    AREA(started_ns),
    AREA(libc_version),
    AREA(heap),
    AREA(collector),
    AREA(collector.reasons),
    AREA(collector.phases),
    AREA(collector.recent),
    AREA(collector.last_seq),
    AREA(modules[1]),
    AREA(modules[2]) - 128,
    AREA(sites[2]),
    AREA(threads[1]),
    AREA(histories[1]),
    AREA(histories[1].sites),
    AREA(locks[1]),
    AREA(locks[SLOTS]) - AREA_BYTES,
};

int files_open(pid_t pid, uid_t uid, const char *path, int candidate)
{
    (void)pid, (void)uid, (void)path;
    return candidate ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

/* Two threads in a deadlock, so that the smallest patch already lands on something in use. */
static void populate(struct region *region)
{
    region->modules_used = region->histories_used = 1;
    region->locks_used = region->threads_used = 2;
    region->sites_used = 3;
    region->modules[1].start = 0x1000;
    region->modules[1].end = 0x9000;
    region->histories[1].sites[0].site = region->histories[1].sites[0].count = 2;
    collector_paused(&region->collector, 1000);
    for (uint32_t i = 1; i <= 2; i++) {
        region->sites[i + 1].returns[0] = 0x2000 + i;
        region->locks[i].address = 0x8000 * i;
        region->locks[i].is_static = i == 1;
        region->locks[i].history = i == 1;
        region->locks[i].origin = i + 1;
        region->threads[i].site = i + 1;
        lockstat_wait_began(&region->locks[i].counts, 1);
        region->threads[i].tid = getpid() + (pid_t)i - 1;
        region->threads[i].began_ns = region->threads[i].deadlocked_ns = 1;
        region->threads[i].lock = i;
        region->threads[i].blocker = 3 - i;
    }
}

static void answer(struct reporter *reporter, struct view *view, const char *poll)
{
    static struct request request;
    struct json_writer out = {0};
    char *line = strdup(poll);
    if (request_parse(&request, line, NULL))
        abort();
    report_hello(&view->agent, &out);
    report_snapshot(reporter, &view->agent, &request, &out);
    json_writer_free(&out);
    free(line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The region ends at pages that fault, as far as any 32-bit index can reach. */
    const size_t guard_bytes = UINT64_C(1) << 39;
    size_t bytes = (region_bytes(SLOTS) + 65535) & ~(size_t)65535;
    char *space = mmap(NULL, bytes + guard_bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED || mprotect(space, bytes, PROT_READ | PROT_WRITE) != 0)
        abort();
    struct region *region = (struct region *)(space + bytes - region_bytes(SLOTS));
    populate(region);
    for (size_t at = 0, length; at + 3 < size; at += 3 + length) {
        length = data[at + 2] % 16 + 1;
        length = length < size - at - 3 ? length : size - at - 3;
        memcpy((char *)region + areas[data[at] % LENGTH(areas)] + data[at + 1], data + at + 3,
               length);
    }
    /* The server would wait for it to clear, which finds nothing and takes time. */
    region->recycling = 0;
    /* So does a pass over these whole arrays, which one input in 32 is left to ask for. */
    if (size % 32 != 31) {
        region->sites_used %= 16;
        region->threads_used %= 16;
    }

    struct reporter reporter = {0};
    struct view *view = view_open(region, SLOTS, getpid(), geteuid());
    answer(&reporter, view, "{\"poll\":{\"detail\":{\"table\":\"locks\",\"id\":\"0x10000\"}}}");
    answer(&reporter, view,
           "{\"poll\":{\"select\":[{\"table\":\"locks\",\"filter\":\"0\",\"limit\":1},"
           "{\"table\":\"locks\",\"group\":\"owner\"}]}}");
    report_forget(&reporter);
    view_close(view);
    munmap(space, bytes + guard_bytes);
    return 0;
}
