/* Has the symbols by which CPython is recognised, with a version that gctop does not know. */
#include <stdio.h>

char _PyRuntime[4096]; /* NOLINT(bugprone-reserved-identifier) */
const unsigned long Py_Version = 0x036300f0;

int main(void)
{
    puts("ready");
    fflush(stdout);
    return getchar() != EOF;
}
