%% Runs reads of processes beside the caller. Any read can block while its process is in a long
%% collection, so the caller waits only until a deadline, and adds readers while they are slow.
-module(gctop_readers).
-export([create/0, prune/0, run/3]).

-define(MAX_READERS, 16).
-define(ADD_READER_MS, 2).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

%% Frees the jobs of readers that were killed with their connection.
-spec prune() -> ok.
prune() ->
    _ = [ets:delete_object(?MODULE, Claim)
         || {_, Reader} = Claim <- ets:tab2list(?MODULE), not is_process_alive(Reader)],
    ok.

%% Calls `Read' for each job, in order. Those not done by the deadline are done afterwards.
-spec run(fun((Job) -> term()), [Job], integer()) -> ok.
run(_, [], _) ->
    ok;
run(Read, Jobs, DeadlineMs) ->
    Queue = {list_to_tuple(Jobs), atomics:new(1, [])},
    await(start(Read, Queue), ?MAX_READERS - 1, Read, Queue, DeadlineMs).

-spec await([reference()], integer(), fun(), {tuple(), atomics:atomics_ref()}, integer()) -> ok.
await([], _, _, _, _) ->
    ok;
await([Reader | Others] = Readers, Spare, Read, {Jobs, Taken} = Queue, DeadlineMs) ->
    LeftMs = max(0, DeadlineMs - erlang:monotonic_time(millisecond)),
    MayAdd = Spare > 0 andalso LeftMs > 0 andalso atomics:get(Taken, 1) < tuple_size(Jobs),
    receive
        {'DOWN', Reader, _, _, _} -> await(Others, Spare, Read, Queue, DeadlineMs)
    after if MayAdd -> ?ADD_READER_MS; true -> LeftMs end ->
        case MayAdd of
            true -> await(Readers ++ start(Read, Queue), Spare - 1, Read, Queue, DeadlineMs);
            false -> lists:foreach(fun(Late) -> demonitor(Late, [flush]) end, Readers)
        end
    end.

-spec start(fun(), {tuple(), atomics:atomics_ref()}) -> [reference()].
start(Read, Queue) ->
    try gctop_process:spawn(fun() -> work(Read, Queue) end,
                            [{priority, high}, {min_heap_size, 10000}]) of
        Reader -> [monitor(process, Reader)]
    catch
        error:system_limit -> []
    end.

-spec work(fun(), {tuple(), atomics:atomics_ref()}) -> ok.
work(Read, {Jobs, Taken} = Queue) ->
    case atomics:add_get(Taken, 1, 1) of
        Index when Index =< tuple_size(Jobs) ->
            _ = run_alone(Read, element(Index, Jobs)),
            work(Read, Queue);
        _ ->
            ok
    end.

%% One reader at a time for each job, so that readers cannot pile up behind a stuck process.
-spec run_alone(fun(), term()) -> term().
run_alone(Read, Job) ->
    ets:insert_new(?MODULE, {Job, self()}) andalso
        try
            Read(Job)
        catch
            error:_ -> false  % One odd process must not cost the monitor its connection.
        after
            ets:delete(?MODULE, Job)
        end.
