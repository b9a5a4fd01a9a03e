/* Asks Boehm GC for three collections. */
#include <gc/gc.h>

#include "tests/workloads/native/common.h"

static void collect(void)
{
    while (GC_get_gc_no() < 3)
        GC_gcollect();
}

int main(int argc, char **argv)
{
    return play((const struct scene[]){{"collect", collect}, {NULL}}, argc, argv);
}
