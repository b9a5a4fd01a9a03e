%% Provokes each reason for a collection, in a process that is registered under the reason's name.
-module(reasons).
-export([provoke/1, counted/1]).

provoke(Reason) ->
    Caller = self(),
    Pid =
        spawn_opt(fun() -> work(Reason), Caller ! {self(), done}, lab:idle() end, options(Reason)),
    register(Reason, Pid),
    receive {Pid, done} -> ok end.

%% Also returns how many collections the VM counted meanwhile, on the whole node.
counted(Reason) ->
    {Before, _, _} = erlang:statistics(garbage_collection),
    provoke(Reason),
    {After, _, _} = erlang:statistics(garbage_collection),
    After - Before.

options(fullsweep_after) -> [{fullsweep_after, 0}];
options(Reason) when Reason =:= binary_vheap; Reason =:= old_vheap_full; Reason =:= forced ->
    [{min_heap_size, 20000}];
options(_) -> [].

work(Reason) when Reason =:= heap_full; Reason =:= fullsweep_after ->
    lab:garbage(10000);
work(heap_fragments) ->
    Table = ets:new(rows, []),
    ets:insert(Table, {row, erlang:make_tuple(3000, 0)}),
    repeat(100, fun() -> ets:lookup(Table, row) end);
work(binary_vheap) ->
    repeat(100, fun() -> binary:copy(<<1>>, 500000) end);
work(old_heap_full) ->
    put(kept, lists:seq(1, 100000));
work(old_vheap_full) ->
    put(kept, [binary:copy(<<N>>, 500000) || N <- lists:seq(1, 100)]);
work(forced) ->
    repeat(100, fun erlang:garbage_collect/0).

repeat(0, _) -> ok;
repeat(Count, Fun) -> _ = Fun(), repeat(Count - 1, Fun).
