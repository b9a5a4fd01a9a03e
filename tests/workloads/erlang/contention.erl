%% Loads that contend for the VM's locks, and what lcnt itself reports of them.
-module(contention).
-export([ping/1, mnesia/0, table/2, stop/1, report/1]).

%% Each load runs until stop/1 is given what it returned.
stop(Pids) ->
    _ = [exit(Pid, kill) || Pid <- Pids],
    ok.

%% Every process pings every other, again and again.
ping(Count) ->
    Pids = [spawn(fun() -> receive {peers, Peers} -> round_of_pings(Peers) end end)
            || _ <- lists:seq(1, Count)],
    _ = [Pid ! {peers, Pids -- [Pid]} || Pid <- Pids],
    Pids.

round_of_pings(Peers) ->
    _ = [Peer ! {ping, self()} || Peer <- Peers],
    await_pongs(length(Peers)),
    round_of_pings(Peers).

await_pongs(0) -> ok;
await_pongs(Count) ->
    receive
        {ping, From} -> From ! pong, await_pongs(Count);
        pong -> await_pongs(Count - 1)
    end.

mnesia() ->
    ok = apply(mnesia, start, []),
    {atomic, ok} = apply(mnesia, create_table, [account, []]),
    Deposit = fun() ->
                  Key = rand:uniform(50),
                  Balance =
                      lists:sum([N || {_, _, N} <- apply(mnesia, read, [account, Key, write])]),
                  apply(mnesia, write, [{account, Key, Balance + 1}])
              end,
    workers(fun() -> {atomic, ok} = apply(mnesia, transaction, [Deposit]) end).

table(Name, Options) ->
    Name = ets:new(Name, [named_table, public | Options]),
    Row = {key, lists:seq(1, 200)},
    workers(fun() -> ets:insert(Name, Row) end).

workers(Step) ->
    [spawn(fun Loop() -> _ = Step(), Loop() end) || _ <- lists:seq(1, 8)].

%% Tries, collisions and microseconds, read from the table that lcnt:conflicts/1 prints.
report(Class) ->
    ok = apply(lcnt, collect, []),
    Path = filename:join(os:getenv("GCTOP_DIR"), "lcnt.txt"),
    {ok, File} = file:open(Path, [write]),
    Server = whereis(lcnt),
    {group_leader, Leader} = process_info(Server, group_leader),
    group_leader(File, Server),
    apply(lcnt, conflicts,
          [[{thresholds, []}, {max_locks, none}, {print, [name, tries, colls, time]}]]),
    group_leader(Leader, Server),
    ok = file:close(File),
    {ok, Text} = file:read_file(Path),
    hd([[binary_to_integer(N) || N <- Numbers]
        || Line <- string:lexemes(Text, "\n"), [Name | Numbers] <- [string:lexemes(Line, " ")],
           Name =:= atom_to_binary(Class)]).
