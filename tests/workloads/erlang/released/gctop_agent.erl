%% What gctop_agent:inject/2 of version 0.1 does when it is handed other code than its own.
-module(gctop_agent).
-export([inject/2]).

inject(Code, _Environment) ->
    _ = [code:soft_purge(Module) || {Module, _, _} <- Code],
    ok = code:atomic_load(Code),
    {error, busy}.
