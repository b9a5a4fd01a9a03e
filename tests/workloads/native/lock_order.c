/* Nests two mutexes one way and then the other, which ThreadSanitizer reports. */
#include "tests/workloads/native/common.h"

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void invert(void)
{
    for (int outer = 0; outer < 2; outer++) {
        pthread_mutex_lock(&locks[outer]);
        cycle(&locks[!outer], 1);
        pthread_mutex_unlock(&locks[outer]);
    }
}

int main(int argc, char **argv)
{
    return play((const struct scene[]){{"invert", invert}, {NULL}}, argc, argv);
}
