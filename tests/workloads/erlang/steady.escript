#!/usr/bin/env escript
%% A light load of allocation and lock contention in flat memory, until standard input closes.

main(_) ->
    Table = ets:new(orders, [public]),
    _ = [spawn(fun() -> work(Table) end) || _ <- lists:seq(1, 4)],
    io:format("ready~n"),
    drain(),
    io:format("done~n"),
    halt(7).

work(Table) ->
    _ = [ets:insert(Table, {Key, lists:seq(1, 50)}) || Key <- lists:seq(1, 10)],
    timer:sleep(20),
    work(Table).

drain() ->
    case io:get_line("") of
        Line when is_list(Line) -> drain();
        _ -> ok
    end.
