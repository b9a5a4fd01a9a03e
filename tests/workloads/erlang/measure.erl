%% Loads and peers for tests/bench.
-module(measure).
-export([mostly_idle/1, churn/0, etop/0, lcnt/0, messages/1, slowest_poll/1]).

%% Of so many processes, every hundredth runs three times a second. They wake together, or the
%% schedulers would never stop spinning, and that would be counted against whoever watches.
mostly_idle(Count) ->
    Woken = [begin lab:crowd(99), spawn(fun Wake() -> receive wake -> Wake() end end) end
             || _ <- lists:seq(1, Count div 100)],
    _ = spawn(fun Tick() -> timer:sleep(333), _ = [Pid ! wake || Pid <- Woken], Tick() end),
    ok.

%% Ten short-lived processes a second, so that no sweep can skip the idle ones.
churn() ->
    _ = spawn(fun Tick() -> timer:sleep(100), spawn(lab, garbage, [1000]), Tick() end),
    ok.

%% One sample of etop's collector, taken as etop takes it.
etop() ->
    {Pid, Monitor} = spawn_monitor(fun() ->
                                       Collector = spawn(observer_backend, etop_collect, [self()]),
                                       receive {Collector, _} -> ok end
                                   end),
    receive {'DOWN', Monitor, _, Pid, normal} -> ok end.

lcnt() ->
    [_, _, _] = contention:report(run_queue),
    ok.

%% The round trips in so long among 50 pairs, each message a small new term.
messages(Ms) ->
    Done = counters:new(1, [write_concurrency]),
    Pids = lists:append([pair(Done) || _ <- lists:seq(1, 50)]),
    timer:sleep(Ms),
    contention:stop(Pids),
    counters:get(Done, 1).

pair(Done) ->
    Server =
        spawn(fun Serve() -> receive {From, Items} -> From ! lists:reverse(Items), Serve() end end),
    Client = spawn(fun Ask() ->
                       Server ! {self(), lists:seq(1, 10)},
                       receive _ -> counters:add(Done, 1, 1), Ask() end
                   end),
    [Server, Client].

%% From another VM: prints the longest wait in milliseconds, over polls that change the ranking.
slowest_poll([Path, Count]) ->
    {ok, Socket} = gen_tcp:connect({local, Path}, 0, [binary, {packet, line}, {buffer, 1 bsl 24},
                                                      {active, false}]),
    {ok, _Hello} = gen_tcp:recv(Socket, 0),
    Orders = {"\"heap_bytes\"", "\"beam.mailbox\"", "\"beam.reductions\",\"by\":\"growth\"",
              "\"heap_bytes\",\"filter\":\"server\"", "\"heap_bytes\",\"ascending\":true"},
    Waits = [begin
                 timer:sleep(250),
                 Poll = ["{\"poll\":{\"select\":[{\"table\":\"stores\"},"
                         "{\"table\":\"heaps\",\"sort\":",
                         element(N rem tuple_size(Orders) + 1, Orders), "}]}}\n"],
                 {Us, {ok, _}} =
                     timer:tc(fun() -> gen_tcp:send(Socket, Poll), gen_tcp:recv(Socket, 0) end),
                 Us / 1000
             end || N <- lists:seq(1, list_to_integer(Count))],
    io:format("~p~n", [lists:max(Waits)]),
    halt().
