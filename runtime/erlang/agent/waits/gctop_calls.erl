%% Who waits for whom. A process in a call monitors the server that it calls, so the monitors of
%% the waiting processes give a graph, with no message or state read.
-module(gctop_calls).
-export([waiters/2, merged/1, chain/2, cycles/1]).
-export_type([graph/0]).
-include("gctop_waits.hrl").

-type graph() :: #{pid() => #waiter{}}.

%% A caller that monitors more than this is not worth waking them all.
-define(MAX_CANDIDATES, 16).

%% Those of the sample that wait. A called process that is not in the sample joins with no weight,
%% so that chains reach their end.
-spec waiters([{pid(), number()}], gctop_looks:looks()) -> {graph(), gctop_looks:looks()}.
waiters(Sample, Looks) ->
    visit(Sample, maps:from_list(Sample), #{}, Looks).

-spec visit([{pid(), number()}], #{pid() => number()}, graph(), gctop_looks:looks()) ->
          {graph(), gctop_looks:looks()}.
visit([], _, Graph, Looks) ->
    {Graph, Looks};
visit([{Pid, Weight} | Rest], Seen, Graph, Looks) ->
    case gctop_looks:waiting(Pid, Looks) of
        {#look{status = waiting, place = #place{} = Place, monitored = Monitored}, Looked} ->
            {#waiter{callee = Callee} = Waiter, Next} =
                with_callee(#waiter{pid = Pid, weight = Weight, place = Place}, Monitored, Looked),
            case Waiter#waiter.callee_is_busy andalso not is_map_key(Callee, Seen) of
                true ->
                    visit([{Callee, 0} | Rest], Seen#{Callee => 0}, Graph#{Pid => Waiter}, Next);
                false -> visit(Rest, Seen, Graph#{Pid => Waiter}, Next)
            end;
        {_, Looked} ->
            visit(Rest, Seen, Graph, Looked)
    end.

%% Of several monitored processes, the callee is the one monitored twice, or the one with work.
-spec with_callee(#waiter{}, [term()], gctop_looks:looks()) -> {#waiter{}, gctop_looks:looks()}.
with_callee(Waiter, [], Looks) ->
    {Waiter, Looks};
with_callee(Waiter, Monitored, Looks) ->
    Distinct = lists:usort(Monitored),
    Candidates = case lists:usort(Monitored -- Distinct) of [] -> Distinct; Twice -> Twice end,
    Local = [Pid || length(Candidates) =< ?MAX_CANDIDATES, Pid <- Candidates, is_pid(Pid),
                    node(Pid) =:= node()],
    {Found, Next} = lists:mapfoldl(fun gctop_looks:waiting/2, Looks, Local),
    Busy = [{Pid, Look} || {Pid, Look} <- lists:zip(Local, Found), not gctop_looks:is_idle(Look)],
    Working = [Pid || {Pid, #look{status = Status, mailbox = Mailbox, place = Place}} <- Busy,
                      Status =/= waiting orelse Mailbox > 0
                          orelse Place#place.activity =/= message],
    WithMail = [Pid || {Pid, #look{mailbox = Mailbox}} <- Busy, Mailbox > 0],
    {case {Candidates, Working, WithMail} of
         {[Only], _, _} ->
             Waiter#waiter{callee = Only, certain = Distinct =:= [Only],
                           callee_is_busy = Busy =/= []};
         {_, [Only], _} -> Waiter#waiter{callee = Only, callee_is_busy = true};
         {_, _, [Only]} -> Waiter#waiter{callee = Only, callee_is_busy = true};
         _ -> Waiter
     end, Next}.

%% One waiter for all that wait at the same place for the same callee, with their whole weight.
-spec merged(graph()) -> [#waiter{}].
merged(Graph) ->
    Add = fun(_, #waiter{weight = Weight} = Waiter, Merged) when Weight > 0 ->
                  Key = {Waiter#waiter.place#place.id, Waiter#waiter.callee,
                         Waiter#waiter.callee_is_busy},
                  case Merged of
                      #{Key := First} ->
                          Merged#{Key := First#waiter{weight = First#waiter.weight + Weight}};
                      _ -> Merged#{Key => Waiter}
                  end;
             (_, _, Merged) ->
                  Merged
          end,
    maps:values(maps:fold(Add, #{}, Graph)).

%% From this server to the process that waits for no other, or once round a cycle.
-spec chain(pid(), graph()) -> [pid(), ...].
chain(Pid, Graph) ->
    {Path, _} = follow(Pid, Graph, #{}, []),
    lists:reverse(Path).

%% The path backwards, and the process that it would have visited again, if any.
-spec follow(pid(), graph(), #{pid() => true}, [pid()]) -> {[pid()], pid() | none}.
follow(Pid, _, Seen, Path) when is_map_key(Pid, Seen) ->
    {Path, Pid};
follow(Pid, Graph, Seen, Path) ->
    case Graph of
        #{Pid := #waiter{callee = Callee, callee_is_busy = true}} ->
            follow(Callee, Graph, Seen#{Pid => true}, [Pid | Path]);
        _ ->
            {[Pid | Path], none}
    end.

%% Each begins with its least pid, and so is the same from one round to the next.
-spec cycles(graph()) -> [[pid(), ...]].
cycles(Graph) ->
    Visit = fun(Pid, _, {Cycles, Seen}) ->
                {Path, Again} = follow(Pid, Graph, Seen, []),
                Cycle = lists:dropwhile(fun(Step) -> Step =/= Again end, lists:reverse(Path)),
                {[rotate(Cycle) || Cycle =/= []] ++ Cycles,
                 maps:merge(Seen, maps:from_keys(Path, true))}
            end,
    Callers = maps:filter(fun(_, Waiter) -> Waiter#waiter.callee_is_busy end, Graph),
    lists:sort(element(1, maps:fold(Visit, {[], #{}}, Callers))).

-spec rotate([pid(), ...]) -> [pid(), ...].
rotate(Cycle) ->
    Least = lists:min(Cycle),
    {Before, From} = lists:splitwith(fun(Pid) -> Pid =/= Least end, Cycle),
    From ++ Before.
