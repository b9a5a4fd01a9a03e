%% Hands out the node's pids a chunk at a time. The list of a million takes 16 MB, which each
%% collection would copy; so it stays in a process whose heap is sized never to need one.
%% It stays on the sweep's scheduler, whose allocator then reuses that heap for the next sweep.
-module(gctop_pid_list).
-export([start/0, next/1]).

-define(GROUPS_IN_CHUNK, 64).

%% From OTP 28 there is an iterator, which needs no list.
-type source() :: [pid()] | {iterator, term()}.

%% Also returns about how many there are.
-spec start() -> {pid(), integer()}.
start() ->
    Count = erlang:system_info(process_count),
    Caller = self(),
    {Source, Words} = case erlang:function_exported(erlang, processes_iterator, 0) of
                          true -> {fun() -> {iterator, call(processes_iterator, [])} end, 20000};
                          false -> {fun erlang:processes/0, Count * 7 div 2 + 2000}
                      end,
    %% erlang:processes/0 gathers the pids in a binary first, which must not set off a collection.
    Options = [{min_heap_size, Words}, {min_bin_vheap_size, Words}, {scheduler, 1}],
    Lister = gctop_process:spawn(fun() -> serve(Caller, Source()) end, Options),
    Lister ! next,
    {Lister, Count}.

%% Empty once there are no more. The next chunk is on its way while the caller works on this one.
-spec next(pid()) -> [pid()].
next(Lister) ->
    receive
        {Lister, Groups} ->
            Lister ! next,
            lists:foldr(fun(Group, Pids) -> tuple_to_list(Group) ++ Pids end, [], Groups)
    end.

-spec serve(pid(), source()) -> ok.
serve(Caller, Pids) ->
    receive next -> ok end,
    {Groups, Rest} = take(Pids, ?GROUPS_IN_CHUNK),
    Caller ! {self(), Groups},
    case Groups of
        [] -> ok;
        _ -> serve(Caller, Rest)
    end.

%% In tuples, which leave half the garbage of a list.
-spec take(source(), non_neg_integer()) -> {[tuple()], source()}.
take({iterator, Iterator}, Groups) ->
    {Pids, Rest} = iterate(Iterator, 16 * Groups, []),
    {group(Pids, Groups), Rest};
take(Pids, Groups) ->
    {group(Pids, Groups), drop(Pids, 16 * Groups)}.

-spec iterate(term(), non_neg_integer(), [pid()]) -> {[pid()], source()}.
iterate(Iterator, Count, Pids) ->
    case Count > 0 andalso call(processes_next, [Iterator]) of
        {Pid, Next} -> iterate(Next, Count - 1, [Pid | Pids]);
        false -> {lists:reverse(Pids), {iterator, Iterator}};
        none -> {lists:reverse(Pids), []}
    end.

%% By name, because the OTP that compiles and checks this may lack the function.
-spec call(atom(), [term()]) -> term().
call(Function, Arguments) ->
    erlang:apply(erlang, Function, Arguments).

-spec group([pid()], non_neg_integer()) -> [tuple()].
group(Pids, Groups) when Pids =:= []; Groups =:= 0 -> [];
group([A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P | Pids], Groups) ->
    [{A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P} | group(Pids, Groups - 1)];
group(Pids, _) -> [list_to_tuple(Pids)].

-spec drop([pid()], non_neg_integer()) -> [pid()].
drop([_ | Pids], Count) when Count > 0 -> drop(Pids, Count - 1);
drop(Pids, _) -> Pids.
