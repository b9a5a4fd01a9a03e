%% What the agent's processes publish for each other, and the clock that they share. Readers go
%% through ETS, so that nobody waits for a process that the node is holding up.
-module(gctop_board).
-export([create/0, put/2, get/2, now_ns/0, bytes/1]).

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

%% Since the VM started, which is also when its own counters did.
-spec now_ns() -> integer().
now_ns() ->
    erlang:convert_time_unit(erlang:monotonic_time() - erlang:system_info(start_time), native,
                             nanosecond).

-spec bytes(integer()) -> integer().
bytes(Words) ->
    Words * erlang:system_info(wordsize).
