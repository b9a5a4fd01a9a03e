#include "runtime/native/agent/process/sandbox.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "runtime/native/agent/process/real.h"

static atomic_bool is_likely;

bool sandbox_is_likely(void)
{
    return is_likely;
}

/* The seccomp call itself has no function to hook, but without root it must follow this one. */
EXPORT int prctl(int option, ...)
{
    unsigned long words[4];
    va_list arguments;
    va_start(arguments, option);
    for (int i = 0; i < 4; i++)
        words[i] = va_arg(arguments, unsigned long);
    va_end(arguments);
    real_require();
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
        is_likely = true;
    return real.prctl(option, words[0], words[1], words[2], words[3]);
}
