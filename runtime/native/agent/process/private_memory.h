/* Memory for the agent's own tables: in no core dump, and zeroed in the child of any kind of fork.
 */
#ifndef NATIVE_PRIVATE_MEMORY_H
#define NATIVE_PRIVATE_MEMORY_H

#include <stddef.h>

/* What `*place` points to, mapped by the first thread to ask; NULL if there is no memory. */
void *private_memory_once(void *_Atomic *place, size_t size);

#endif
