%% erl -run trouble main NAME [REMEDY]: work with one thing wrong, or nothing. REMEDY is an
%% expression that the troubled process evaluates first, or an option for its ETS table. Where
%% there is one to apply, it prints what the VM itself counted in each round of the same work.
-module(trouble).
-export([main/1]).

main(["mailbox"]) ->
    Slow = named(slow_logger, fun() -> forever(fun() -> receive _ -> timer:sleep(50) end end) end),
    forever(fun() -> _ = [Slow ! line || _ <- lists:seq(1, 100)], timer:sleep(20) end);
main(["binary_memory"]) ->
    named(header_cache, fun() -> keep_parts([]) end);
main(["leak"]) ->
    named(audit_log, fun() -> keep_terms([]) end);
main(["min_heap" | Remedy]) ->
    collect(Remedy, 50000, fun(N) -> lists:reverse(lists:seq(N, N + 100)) end);
main(["binary_gc" | Remedy]) ->
    Block = binary:copy(<<0>>, 60000),
    collect(Remedy, 5000, fun(_) -> binary:copy(Block) end);
main(["explicit"]) ->
    collect([], 5000, fun(_) -> garbage_collect() end);
main(["ets" | Remedy]) ->
    sessions = ets:new(sessions, [named_table, public | [evaluate(Text) || Text <- Remedy]]),
    rounds(fun table_collisions/0, fun write_together/0);
main(["healthy"]) ->
    Table = ets:new(orders, [public]),
    Step = fun() ->
               ets:insert(Table, {self(), lists:seq(1, 200), binary:copy(<<0>>, 500)}),
               timer:sleep(20)
           end,
    _ = [spawn(fun() -> forever(Step) end) || _ <- lists:seq(1, 8)],
    timer:sleep(infinity).

named(Name, Work) ->
    Pid = spawn(Work),
    register(Name, Pid),
    Pid.

forever(Step) ->
    _ = Step(),
    forever(Step).

times(0, _) -> ok;
times(Count, Step) ->
    _ = Step(Count),
    times(Count - 1, Step).

keep_parts(Parts) ->
    <<Header:100/binary, _/binary>> = binary:copy(<<0:8000>>, 1000),
    timer:sleep(40),
    keep_parts([Header | Parts]).

keep_terms(Terms) ->
    garbage_collect(),
    timer:sleep(400),
    keep_terms([lists:seq(1, 30000) | Terms]).

evaluate(Text) ->
    {ok, Tokens, _} = erl_scan:string(Text ++ "."),
    {ok, Expressions} = erl_parse:parse_exprs(Tokens),
    {value, Value, _} = erl_eval:exprs(Expressions, []),
    Value.

rounds(Count, Work) ->
    forever(fun() ->
                Before = Count(),
                Work(),
                io:format(standard_error, "counted ~b~n", [Count() - Before])
            end).

collect(Remedy, Steps, Step) ->
    named(worker, fun() ->
                      _ = [evaluate(Text) || Text <- Remedy],
                      garbage_collect(),
                      rounds(fun() -> element(1, statistics(garbage_collection)) end,
                             fun() -> times(Steps, Step) end)
                  end).

write_together() ->
    Row = lists:seq(1, 200),
    Write = fun(Id) -> times(20000, fun(N) -> ets:insert(sessions, {{Id, N rem 999}, Row}) end) end,
    Writers = [spawn_monitor(fun() -> Write(Id) end) || Id <- lists:seq(1, 8)],
    [receive {'DOWN', Monitor, _, _, _} -> ok end || {_, Monitor} <- Writers].

table_collisions() ->
    [_, {locks, Locks}] = erts_debug:lcnt_collect(),
    lists:sum([Collisions || {Class, sessions, _, Places} <- Locks,
                             Class =:= db_tab orelse Class =:= db_hash_slot,
                             {_, {_, Collisions, _}, _} <- Places]).
