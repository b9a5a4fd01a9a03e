%% Hands out the node's pids a chunk at a time. The list of a million takes 16 MB, which each
%% collection would copy; so it stays in a process whose heap is sized never to need one.
-module(gctop_lister).
-export([start/0, next/1]).

-define(GROUPS_IN_CHUNK, 64).

%% Also returns about how many there are.
-spec start() -> {pid(), integer()}.
start() ->
    Count = erlang:system_info(process_count),
    Caller = self(),
    Lister = gctop_process:spawn(fun() -> serve(Caller, erlang:processes()) end,
                                 [{min_heap_size, Count * 7 div 2 + 2000}]),
    Lister ! next,
    {Lister, Count}.

%% Empty once there are no more. The next chunk is on its way while the caller works on this one.
-spec next(pid()) -> [pid()].
next(Lister) ->
    receive
        {Lister, Groups} ->
            Lister ! next,
            [Pid || Group <- Groups, Pid <- tuple_to_list(Group)]
    end.

-spec serve(pid(), [pid()]) -> ok.
serve(Caller, Pids) ->
    receive next -> ok end,
    {Groups, Rest} = take(Pids, ?GROUPS_IN_CHUNK),
    Caller ! {self(), Groups},
    case Groups of
        [] -> ok;
        _ -> serve(Caller, Rest)
    end.

%% In tuples, which leave half the garbage of a list.
-spec take([pid()], non_neg_integer()) -> {[tuple()], [pid()]}.
take(Pids, Groups) ->
    {group(Pids, Groups), drop(Pids, 16 * Groups)}.

-spec group([pid()], non_neg_integer()) -> [tuple()].
group(Pids, Groups) when Pids =:= []; Groups =:= 0 -> [];
group([A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P | Pids], Groups) ->
    [{A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P} | group(Pids, Groups - 1)];
group(Pids, _) -> [list_to_tuple(Pids)].

-spec drop([pid()], non_neg_integer()) -> [pid()].
drop([_ | Pids], Count) when Count > 0 -> drop(Pids, Count - 1);
drop(Pids, _) -> Pids.
