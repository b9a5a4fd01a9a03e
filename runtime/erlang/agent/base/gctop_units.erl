%% The VM's units as those of the wire: nanoseconds and bytes.
-module(gctop_units).
-export([now_ns/0, bytes/1]).

%% Since the VM started, which is also when its own counters did.
-spec now_ns() -> integer().
now_ns() ->
    erlang:convert_time_unit(erlang:monotonic_time() - erlang:system_info(start_time), native,
                             nanosecond).

-spec bytes(integer()) -> integer().
bytes(Words) ->
    Words * erlang:system_info(wordsize).
