#include "runtime/jvm/gc/phases.h"

#include <string.h>

#include "runtime/jvm/gc/log_line.h"
#include "runtime/probe/base/count.h"

// clang-format off
/* The first prefix that matches decides. */
static const struct {
    const char *prefix;
    enum gctop_group group;
} groups[] = {
    /* Full collections */
    {"Phase 1", GCTOP_MARK}, {"Phase 2", GCTOP_COMPACT}, {"Phase 3", GCTOP_COMPACT},
    {"Phase 4", GCTOP_COMPACT}, {"Phase 5", GCTOP_OTHER}, {"Pause Full", GCTOP_OTHER},
    /* Serial and Parallel */
    {"Pause Young", GCTOP_COMPACT}, {"Marking Phase", GCTOP_MARK},
    {"Summary Phase", GCTOP_COMPACT}, {"Forward", GCTOP_COMPACT}, {"Adjust", GCTOP_COMPACT},
    {"Compaction Phase", GCTOP_COMPACT}, {"Pre Compact", GCTOP_OTHER},
    {"Post Compact", GCTOP_OTHER},
    /* G1 */
    {"Evacuate", GCTOP_COMPACT}, {"Pre Evacuate", GCTOP_OTHER}, {"Post Evacuate", GCTOP_OTHER},
    {"Merge", GCTOP_OTHER}, {"Other", GCTOP_OTHER}, {"Pause Remark", GCTOP_MARK},
    {"Pause Cleanup", GCTOP_SWEEP}, {"Concurrent Scan Root Regions", GCTOP_MARK},
    {"Concurrent Preclean", GCTOP_MARK}, {"Concurrent Clear Claimed Marks", GCTOP_OTHER},
    {"Concurrent Rebuild", GCTOP_OTHER}, {"Concurrent Cleanup for Next Mark", GCTOP_OTHER},
    /* ZGC */
    {"Pause Mark", GCTOP_MARK}, {"Concurrent Mark", GCTOP_MARK}, {"Pause Relocate", GCTOP_COMPACT},
    {"Concurrent Select", GCTOP_COMPACT}, {"Concurrent Prepare Relocation", GCTOP_COMPACT},
    {"Concurrent Relocate", GCTOP_COMPACT}, {"Concurrent Remap", GCTOP_COMPACT},
    {"Concurrent Process", GCTOP_OTHER}, {"Concurrent Reset", GCTOP_OTHER},
    {"Concurrent Destroy", GCTOP_OTHER},
    /* Shenandoah */
    {"Pause Init Mark", GCTOP_MARK}, {"Pause Final Mark", GCTOP_MARK},
    {"Concurrent marking", GCTOP_MARK}, {"Concurrent precleaning", GCTOP_MARK},
    {"Concurrent remembered set", GCTOP_MARK}, {"Concurrent cleanup", GCTOP_SWEEP},
    {"Coalescing", GCTOP_SWEEP}, {"Concurrent evacuation", GCTOP_COMPACT},
    {"Concurrent update", GCTOP_COMPACT}, {"Concurrent Init Update", GCTOP_COMPACT},
    {"Pause Init Update", GCTOP_COMPACT}, {"Pause Final Update", GCTOP_COMPACT},
    {"Pause Final Roots", GCTOP_OTHER}, {"Concurrent Final Roots", GCTOP_OTHER},
    {"Pause Final Evac", GCTOP_COMPACT}, {"Pause Degenerated", GCTOP_OTHER},
    {"Concurrent reset", GCTOP_OTHER}, {"Concurrent thread roots", GCTOP_OTHER},
    {"Concurrent weak", GCTOP_OTHER}, {"Concurrent strong roots", GCTOP_OTHER},
    {"Concurrent class unloading", GCTOP_OTHER}, {"Concurrent uncommit", GCTOP_OTHER},
    {"Promote in place", GCTOP_OTHER},
    /* CMS */
    {"Pause Initial Mark", GCTOP_MARK}, {"Concurrent Abortable Preclean", GCTOP_MARK},
    {"Concurrent Sweep", GCTOP_SWEEP},
};

static const char *const ignored[] = {
    "Using ", "Heuristics ", "Min heap ", "Mark: ", "Mark Stack Usage", "Young Generation",
    "Old Generation", "Failed to allocate", "Cancel", "Terminating old", "Bootstrap cycle",
    "Attempting ", "Clearing All SoftReferences", "Out Of Memory", "Upgrad", "Soft Max Heap Size",
    "Degenerated GC upgrading", "Preparation for old generation", "Heap Dump", "Heap Inspection",
};
// clang-format on

bool phases_group(const char *name, enum gctop_group *group)
{
    for (size_t i = 0; i < LENGTH(groups); i++) {
        if (starts_with(name, groups[i].prefix)) {
            *group = groups[i].group;
            return true;
        }
    }
    *group = GCTOP_OTHER;
    return false;
}

bool phases_is_ignored(const char *text)
{
    enum gctop_group group;
    for (size_t i = 0; i < LENGTH(ignored); i++)
        if (starts_with(text, ignored[i]))
            return true;
    /* A phase's name alone announces its start. */
    return !*text || phases_group(text, &group);
}
