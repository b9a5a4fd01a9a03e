#include "src/runtimes/erlang/erlang.h"

#include <stdlib.h>

#include "src/runtimes/runtimes.h"

/*
 * An -eval, because `-pa DIR -s MODULE` stops an embedded release from booting. erlexec splits
 * ERL_AFLAGS at spaces and strips quotes, so the expression has neither and the path is spelled
 * in bytes. An OTP older than the agent's would log that it cannot load it. The -- keeps the
 * user's own words out of the -eval.
 */
#define EVAL_HEAD                                                                                  \
    "-eval catch[gctop_agent:launch(code:atomic_load(Code))||"                                     \
    "{ok,Bundle}<-[prim_file:read_file(<<"
#define EVAL_TAIL                                                                                  \
    ">>)],{Otp,Code}<-[binary_to_term(Bundle)],Otp=<erlang:system_info(otp_release)] --"

void erlang_instrument(const char *agent, bool alone)
{
    (void)alone;
    char *flags = must_format("%s%u", EVAL_HEAD, (unsigned char)*agent);
    while (*agent++) {
        char *longer = *agent ? must_format("%s,%u", flags, (unsigned char)*agent)
                              : must_format("%s%s", flags, EVAL_TAIL);
        free(flags);
        flags = longer;
    }
    runtimes_prepend("ERL_AFLAGS", flags, ' ');
    free(flags);
}
