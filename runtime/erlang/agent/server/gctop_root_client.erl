%% Calls to the agent's root process, gctop_root.
-module(gctop_root_client).
-export([call/2, demand/1, finish/0]).

%% Returns once the probes are as the calling connection, and all the others, need them.
-spec demand(gctop_poll:demand()) -> ok | {error, busy}.
demand(Demand) ->
    call(gctop_root, {demand, self(), Demand}).

%% The node is about to exit: returns once the final snapshots are out, or after a second.
-spec finish() -> ok | {error, busy}.
finish() ->
    call(gctop_root, finish).

%% {error, busy} if the root process has ended.
-spec call(pid() | gctop_root, term()) -> term().
call(Root, Request) ->
    Alias = monitor(process, Root, [{alias, reply_demonitor}]),
    _ = catch Root ! {call, Alias, Request},
    receive
        {Alias, Reply} -> Reply;
        {'DOWN', Alias, _, _, _} -> {error, busy}
    end.
