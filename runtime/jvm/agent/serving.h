/* Ties the parts to the probe's server: what is refreshed for a poll, and what each table says. */
#ifndef JVM_SERVING_H
#define JVM_SERVING_H

#include <stdint.h>

/* Once, when the JVM has its heap. `loaded_ns` stands in if the JVM cannot say when it began. */
void serving_start(uint64_t loaded_ns);
/* Takes a last sample for the final snapshot, while the JVM still can. */
void serving_wind_up(void);

#endif
