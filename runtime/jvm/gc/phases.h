/* What the names in the JVM's GC log mean. They drift between releases, so prefixes are matched. */
#ifndef JVM_PHASES_H
#define JVM_PHASES_H

#include <gctop.h>

/* Sets the group of a phase. False for a name that is not known, whose group is GCTOP_OTHER. */
bool phases_group(const char *name, enum gctop_group *group);
/* Whether a line with no time in it is one that is known to add nothing to the figures. */
bool phases_is_ignored(const char *text);

#endif
