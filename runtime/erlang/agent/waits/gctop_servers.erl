%% A called server as a lock: its callers are the waiters, and the holder is the process at the end
%% of its chain of calls, where the time really goes.
-module(gctop_servers).
-export([sample/4, classes/1, identity/1, heaviest/1, weight/1]).
-include("gctop_waits.hrl").

-define(MAX_SERVERS, 100).
-define(MAX_CHAIN_NAMED, 6).

%% The keyed rows of the locks and of their holders, for a window of this length.
-spec sample([#waiter{}], gctop_calls:graph(), integer(), gctop_looks:looks()) ->
          {[{term(), gctop_rank:row()}], [{term(), gctop_rank:row()}], gctop_looks:looks()}.
sample(All, Graph, WindowNs, Looks) ->
    Blocked =
        [Waiter || #waiter{callee_is_busy = true, place = #place{activity = call}} = Waiter <- All],
    ByServer = maps:groups_from_list(fun(#waiter{callee = Callee}) -> Callee end, Blocked),
    Ranked = lists:sort([{-weight(Waiters), Server, Waiters}
                         || {Server, Waiters} <- maps:to_list(ByServer)]),
    Describe = fun({_, Server, Waiters}, Acc) ->
                   Chain = gctop_calls:chain(Server, Graph),
                   {Place, Next} = place(lists:last(Chain), Acc),
                   Lock = lock(Chain, Waiters, Place, WindowNs),
                   {{Lock, holder(Lock, Place)}, Next}
               end,
    {Rows, Next} = lists:mapfoldl(Describe, Looks, lists:sublist(Ranked, ?MAX_SERVERS)),
    {Locks, Holders} = lists:unzip(Rows),
    {[{maps:with([class, id], Lock), Lock} || Lock <- Locks], lists:append(Holders), Next}.

-spec weight([#waiter{}]) -> number().
weight(Waiters) ->
    lists:sum([Weight || #waiter{weight = Weight} <- Waiters]).

-spec heaviest([#waiter{}, ...]) -> #waiter{}.
heaviest(Waiters) ->
    lists:last(lists:keysort(#waiter.weight, Waiters)).

%% None if it was between two calls.
-spec place(pid(), gctop_looks:looks()) -> {#place{} | none, gctop_looks:looks()}.
place(Pid, Looks) ->
    {Look, Next} = case gctop_looks:find(Pid, Looks) of
                       #look{place = none, status = Status} when Status =/= garbage_collecting ->
                           gctop_looks:anywhere(Pid, Looks);
                       Known ->
                           {Known, Looks}
                   end,
    case Look of
        #look{place = #place{activity = Activity} = Place} when Activity =/= idle -> {Place, Next};
        _ -> {none, Next}
    end.

%% The class and the id of its lock.
-spec identity(pid()) -> {binary(), binary()}.
identity(Server) ->
    gctop_names:ensure(rows, Server),
    {gctop_names:name(Server), gctop_text:term(Server)}.

-spec lock([pid(), ...], [#waiter{}, ...], #place{} | none, integer()) -> gctop_rank:row().
lock([Server | Behind] = Chain, Waiters, Place, WindowNs) ->
    {Class, Id} = identity(Server),
    Count = weight(Waiters),
    Named = lists:sublist(Behind, ?MAX_CHAIN_NAMED),
    _ = [gctop_names:ensure(rows, Pid) || Pid <- [lists:last(Chain) | Named]],
    #{class => Class, id => Id, kind => <<"server">>, instances => 1, waiters => round(Count),
      wait_ns => Count * WindowNs, site => (heaviest(Waiters))#waiter.place#place.site,
      holder => gctop_names:name_and_pid(lists:last(Chain)),
      'beam.queued_ns' => if Count >= 2 -> WindowNs; true -> 0 end,
      'beam.doing' => case Place of #place{site = Site} -> Site; none -> undefined end,
      'beam.calls' => case Named of
                          [] -> undefined;
                          _ -> gctop_text:join([gctop_names:name(Pid) || Pid <- Named])
                      end}.

-spec holder(gctop_rank:row(), #place{} | none) -> [{term(), gctop_rank:row()}].
holder(_, none) ->
    [];
holder(#{class := Class, id := LockId, holder := Holder, wait_ns := Ns},
       #place{site = Site, stack = Stack}) ->
    Lock = gctop_text:concat([Class, " ", LockId]),
    Id = gctop_text:concat([Lock, " ", Site]),
    [{Id, #{id => Id, lock => Lock, lock_class => Class, lock_id => LockId, thread => Holder,
            site => Site, stack => Stack, caused_wait_ns => Ns}}].

%% The keyed rows of the classes of these locks. The text is that of the most waited for.
-spec classes([{term(), gctop_rank:row()}]) -> [{term(), gctop_rank:row()}].
classes(Locks) ->
    ByClass = maps:groups_from_list(fun({_, #{class := Class}}) -> Class end,
                                    fun({_, Row}) -> Row end, Locks),
    [{Class, maps:merge(maps:without([id, 'beam.queued_ns'], First),
                        gctop_rank:sums(Rows, [instances, waiters, wait_ns]))}
     || {Class, [First | _] = Rows} <- maps:to_list(ByClass)].
