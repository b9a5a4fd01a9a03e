%% Confirms cycles of calls. The processes of a cycle are not read at one instant, so it counts only
%% if it is found again later, and none of them has left its call.
-module(gctop_deadlocks).
-export([confirm/3]).
-export_type([suspects/0]).
-include("gctop_waits.hrl").

%% Each cycle with its processes' reductions, and when it was first found.
-type suspects() :: #{[pid()] => {[integer()], integer()}}.

-define(CERTAIN_NS, 500000000).
%% Where a callee was inferred, longer than a call's default timeout.
-define(INFERRED_NS, 6000000000).
%% Being read, and being sent further calls, adds a few reductions to a process that is stuck. One
%% that has left a call and made another has spent more.
-define(MAX_REDUCTIONS, 40).
-define(REDUCTIONS_PER_MESSAGE, 12).
-define(MAX_CYCLES, 16).
-define(MAX_STACKS, 16).

-spec confirm(gctop_calls:graph(), gctop_looks:looks(), suspects()) ->
          {[gctop_json:object()], suspects()}.
confirm(Graph, Looks, Earlier) ->
    Now = gctop_units:now_ns(),
    Suspects = maps:from_list([{Cycle, suspect(Cycle, Looks, Earlier, Now)}
                               || Cycle <- gctop_calls:cycles(Graph),
                                  has_calls_queued(Cycle, Looks)]),
    Confirmed = [Cycle || {Cycle, {_, Since}} <- maps:to_list(Suspects),
                          Now - Since >= confirmation_ns(Cycle, Graph)],
    {[#{cycle => [step(Index, map_get(Pid, Graph)) || {Index, Pid} <- lists:enumerate(Cycle)]}
      || Cycle <- lists:sublist(Confirmed, ?MAX_CYCLES)], Suspects}.

%% RabbitMQ's gen_server2 empties its mailbox into a queue of its own, so not all need have mail.
-spec has_calls_queued([pid()], gctop_looks:looks()) -> boolean().
has_calls_queued(Cycle, Looks) ->
    lists:any(fun(Pid) -> (gctop_looks:find(Pid, Looks))#look.mailbox > 0 end, Cycle).

-spec suspect([pid()], gctop_looks:looks(), suspects(), integer()) -> {[integer()], integer()}.
suspect(Cycle, Looks, Earlier, Now) ->
    Work = [Ran - Mailbox * ?REDUCTIONS_PER_MESSAGE
            || Pid <- Cycle,
               #look{reductions = Ran, mailbox = Mailbox} <- [gctop_looks:find(Pid, Looks)]],
    IsStuck = fun({Before, After}) -> After - Before =< ?MAX_REDUCTIONS end,
    case Earlier of
        #{Cycle := {Before, Since}} ->
            {Work,
             case lists:all(IsStuck, lists:zip(Before, Work)) of true -> Since; false -> Now end};
        _ ->
            {Work, Now}
    end.

-spec confirmation_ns([pid()], gctop_calls:graph()) -> integer().
confirmation_ns(Cycle, Graph) ->
    case lists:all(fun(Pid) -> (map_get(Pid, Graph))#waiter.certain end, Cycle) of
        true -> ?CERTAIN_NS;
        false -> ?INFERRED_NS
    end.

-spec step(pos_integer(), #waiter{}) -> gctop_json:object().
step(Index, #waiter{pid = Pid, callee = Callee, place = #place{site = Site, stack = Stack}}) ->
    gctop_names:ensure(rows, Pid),
    {Class, Id} = gctop_servers:identity(Callee),
    #{thread => gctop_names:name_and_pid(Pid), waiting_on => gctop_names:name_and_pid(Callee),
      lock_class => Class, lock_id => Id, site => Site,
      stack => if Index =< ?MAX_STACKS -> Stack; true -> undefined end}.
