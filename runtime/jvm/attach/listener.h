/* HotSpot's attach protocol: wakes the JVM's listener and has it load the agent. */
#ifndef JVM_LISTENER_H
#define JVM_LISTENER_H

#include "runtime/jvm/attach/perfdata.h"

/* `agent` is the file at `agent_path`, open. Returns NULL, or the obstacle and the way round it. */
const char *listener_load(struct process *process, struct perfdata *perfdata,
                          const char *agent_path, int agent);

#endif
