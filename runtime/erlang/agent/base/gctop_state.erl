%% The state that the agent's processes share. It is in ETS, so that a reader never waits for a
%% process that the node is holding up.
-module(gctop_state).
-export([create/0, put/2, get/2, raise/3, is_on/1]).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec put(term(), term()) -> ok.
put(Key, Value) ->
    true = ets:insert(?MODULE, {Key, Value}),
    ok.

-spec get(term(), term()) -> term().
get(Key, Default) ->
    case ets:lookup(?MODULE, Key) of
        [{_, Value}] -> Value;
        [] -> Default
    end.

%% Atomically brings a number up to `Least', and then adds to it.
-spec raise(term(), integer(), non_neg_integer()) -> ok.
raise(Key, Least, More) ->
    %% Only a step down has a lower bound.
    _ = ets:update_counter(?MODULE, Key, [{2, -1, Least - 1, Least - 1}, {2, More + 1}]),
    ok.

%% Whether gctop_probes has switched this probe on, and it still runs.
-spec is_on(term()) -> boolean().
is_on(Probe) ->
    case get({probe, Probe}, off) of
        off -> false;
        {on, Pid} when is_pid(Pid) -> is_process_alive(Pid);
        {on, _} -> true
    end.
