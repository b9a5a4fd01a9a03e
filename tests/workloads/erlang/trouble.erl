%% erl -run trouble main NAME [REMEDY]: work with one thing wrong, or nothing. REMEDY is an
%% expression that the troubled process evaluates first, or an option for its ETS table. Where
%% there is one to apply, it prints what the VM itself counted in each round of the same work.
-module(trouble).
-export([main/1, await_reply/0, hoard/1]).

main(["mailbox"]) ->
    Slow = named(slow_logger, fun() -> forever(fun() -> receive _ -> timer:sleep(50) end end) end),
    forever(fun() -> _ = [Slow ! line || _ <- lists:seq(1, 100)], timer:sleep(20) end);
main(["binary_memory"]) ->
    named(header_cache, fun() -> keep_parts([]) end);
main(["leak"]) ->
    named(audit_log, fun() -> keep_terms([]) end);
main(["chain"]) ->
    _ = [servers:start(Name) || Name <- [checkout, ledger]],
    servers:callers(20, checkout, {forward, ledger, {sleep, 20}});
main(["ring"]) ->
    servers:ring([servers:start(Name) || Name <- [billing, shipping]], []);
main(["unmatched"]) ->
    lab:backlog(picky, 5000);
main(["crash_loop"]) ->
    logger:remove_handler(default),
    servers:supervise(cart, permanent),
    forever(fun() -> gen_server:cast(cart, {divide, x, 0}), timer:sleep(300) end);
main(["processes"]) ->
    lab:crowd(3000),
    Leak = fun(_) -> proc_lib:spawn(?MODULE, await_reply, []) end,
    forever(fun() -> times(20, Leak), timer:sleep(100) end);
main(["tables"]) ->
    Index = fun() -> ets:insert(ets:new(postings, []), {k, lists:seq(1, 20000)}) end,
    named(indexer, fun() -> forever(fun() -> Index(), timer:sleep(100) end) end);
main(["workers"]) ->
    times(40, fun(_) -> spawn(?MODULE, hoard, [[]]) end);
main(["atoms"]) ->
    forever(fun() -> times(30, fun(_) -> put(key, make_key()) end), timer:sleep(20) end);
main(["full"]) ->
    lab:crowd(erlang:system_info(process_limit) * 93 div 100 - erlang:system_info(process_count));
main(["fragments"]) ->
    named(sieve, fun() -> sieve([binary:copy(<<N:8000>>, 20) || N <- lists:seq(1, 12000)]) end);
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
    Server = servers:start(prices),
    Ask = fun() -> gen_server:call(Server, {sleep, 0}), timer:sleep(50) end,
    times(20, fun(_) -> spawn(fun() -> forever(Ask) end) end),
    servers:callers(10, servers:start(jobs), later),
    timer:sleep(infinity).

await_reply() ->
    receive reply -> ok end.

hoard(Kept) ->
    garbage_collect(),
    timer:sleep(500),
    hoard([lists:seq(1, 3000) | Kept]).

make_key() ->
    {binary_to_atom(integer_to_binary(erlang:unique_integer()))}.

%% Keeps one binary in fifty, and so a little of each carrier.
sieve(Binaries) ->
    put(kept, [Binary || <<N:8000, _/binary>> = Binary <- Binaries, N rem 50 =:= 0]),
    erlang:hibernate(lab, idle, []).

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
