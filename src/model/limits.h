/* The most that an agent may send. */
#ifndef MODEL_LIMITS_H
#define MODEL_LIMITS_H

enum { MAX_LINE_BYTES = 16 << 20, MAX_ROWS = 50000, MAX_BUCKETS = 64, MAX_FRAMES = 256 };

#endif
