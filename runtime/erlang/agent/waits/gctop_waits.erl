%% Samples where processes wait and for whom, once for each poll. Each sample stands for the time
%% since the one before.
-module(gctop_waits).
-behaviour(gctop_sampler).
-export([init/0, sample/1, tables/2, servers/0, deadlocks/0]).
-include("gctop_waits.hrl").

-define(MIN_WINDOW_NS, 90000000).
%% A longer gap is a time when nobody watched, which is not counted.
-define(MAX_WINDOW_NS, 30000000000).
-define(MAX_NS_PER_LOOK, 2000).

-record(sampler, {at_ns = none :: none | integer(), counted_ns = 0 :: integer(),
                  looks = gctop_looks:new() :: gctop_looks:looks(),
                  totals = #{} :: #{atom() => gctop_wait_totals:totals()},
                  suspects = #{} :: gctop_deadlocks:suspects(),
                  profiles = #{} :: gctop_backlogs:profiles()}).

%% High, since a process answers at the priority of who asks. The share is for the direct reads;
%% those that wake a process are charged to gctop_wakeups as well.
-spec init() -> {number(), [term()], #sampler{}}.
init() ->
    {0.5, [{priority, high}, {min_heap_size, 30000}], #sampler{}}.

-spec sample(#sampler{}) -> {paced | {at_most, integer()}, #sampler{}}.
sample(#sampler{at_ns = Last} = Sampler) ->
    Now = gctop_units:now_ns(),
    Window = if Last =:= none; Now - Last > ?MAX_WINDOW_NS -> 0; true -> Now - Last end,
    case (Window =:= 0 orelse Window >= ?MIN_WINDOW_NS)
        andalso gctop_wakeups:credit_ns(waits) > 0 of
        true ->
            {Extent, Sample} = gctop_wait_sample:choose(),
            Counted = Sampler#sampler.counted_ns + Window,
            Next = read(Sample, Window, Sampler#sampler{at_ns = Now, counted_ns = Counted}),
            gctop_state:put(about_waits, #{at_ns => gctop_units:now_ns(), counted_ns => Counted,
                                           note => note(Extent, length(Sample))}),
            {{at_most, length(Sample) * ?MAX_NS_PER_LOOK}, Next};
        false ->
            {paced, Sampler}
    end.

-spec note(whole | sampled, integer()) -> binary().
note(whole, _) -> <<"Waits are sampled once for each poll.">>;
note(sampled, Count) ->
    gctop_text:concat(["Waits are estimated from a sample of ", Count, " processes."]).

-spec read([{pid(), number()}], integer(), #sampler{}) -> #sampler{}.
read(Sample, Window, #sampler{totals = Totals} = Sampler) ->
    {Graph, Looks} = gctop_calls:waiters(Sample, gctop_looks:next_round(Sampler#sampler.looks)),
    Waiters = gctop_calls:merged(Graph),
    {Deadlocks, Suspects} = gctop_deadlocks:confirm(Graph, Looks, Sampler#sampler.suspects),
    {Locks, Holders, WithHolders} = gctop_servers:sample(Waiters, Graph, Window, Looks),
    {Backlogs, Profiles, WithBacklogs} =
        gctop_backlogs:sample(Sampler#sampler.profiles, WithHolders),
    gctop_state:put(deadlocks, Deadlocks),
    gctop_state:put(beam_backlogs, Backlogs),
    Free =
        #{waiters => 0, holder => undefined, 'beam.doing' => undefined, 'beam.calls' => undefined},
    Tables = [{waits, waits(Waiters, Window), {[wait_ns], #{threads => 0}}},
              {server_locks, Locks, {[wait_ns, 'beam.queued_ns'], Free}},
              {server_classes, gctop_servers:classes(Locks), {[wait_ns], Free}},
              {holders, Holders, {[caused_wait_ns], #{}}}],
    Add = fun({Table, Rows, Shape}) ->
              Earlier = maps:get(Table, Totals, gctop_wait_totals:new()),
              Next = gctop_wait_totals:add(Rows, Shape, Window, Earlier),
              gctop_state:put(Table, gctop_wait_totals:rows(Next)),
              {Table, Next}
          end,
    Sampler#sampler{looks = WithBacklogs, suspects = Suspects, profiles = Profiles,
                    totals = maps:from_list(lists:map(Add, Tables))}.

%% Waiters at one site are one row, apart for each server that they call.
-spec waits([#waiter{}], integer()) -> [{term(), gctop_rank:row()}].
waits(All, Window) ->
    Id = fun(#waiter{place = #place{site = Site}, callee = none}) -> Site;
            (#waiter{place = #place{site = Site}} = Waiter) ->
                 {Kind, On} = target(Waiter),
                 Verb = case Kind of <<"lock">> -> " calls "; _ -> " awaits " end,
                 gctop_text:concat([Site, Verb, On])
         end,
    [{Key, wait(Key, Waiters, Window)}
     || {Key, Waiters} <- maps:to_list(maps:groups_from_list(Id, All))].

%% The kind of wait, and for what. A callee that is idle has put its answer off, and is no lock.
-spec target(#waiter{}) -> {binary(), binary()}.
target(#waiter{place = #place{activity = Activity}, callee = Callee, callee_is_busy = IsBusy}) ->
    case Activity of
        pool -> {<<"pool">>, callee_name(Callee, <<"a pool">>)};
        call ->
            {if IsBusy -> <<"lock">>; true -> <<"other">> end, callee_name(Callee, <<"a reply">>)};
        sleep -> {<<"other">>, <<"a timer">>};
        io -> {<<"other">>, <<"I/O">>};
        message -> {<<"other">>, <<"a message">>};
        idle -> {<<"idle">>, <<"work">>}
    end.

-spec callee_name(term(), binary()) -> binary().
callee_name(none, Default) -> Default;
callee_name({Name, Node}, _) -> gctop_text:concat([Name, " on ", Node]);
callee_name(Pid, _) when node(Pid) =/= node() -> gctop_names:role(Pid);
callee_name(Pid, _) -> gctop_names:ensure(rows, Pid), gctop_names:name(Pid).

-spec wait(binary(), [#waiter{}, ...], integer()) -> gctop_rank:row().
wait(Id, Waiters, Window) ->
    #waiter{pid = Pid, callee = Callee, place = #place{site = Site, stack = Stack}} = Most =
        gctop_servers:heaviest(Waiters),
    {Kind, On} = target(Most),
    Count = gctop_servers:weight(Waiters),
    gctop_names:ensure(names, Pid),
    Row = #{id => Id, kind => Kind, waiting_on => On, site => Site, stack => Stack,
            threads => round(Count), wait_ns => Count * Window, name => gctop_names:name(Pid)},
    case Kind of
        <<"lock">> -> Row#{lock_class => On, lock_id => gctop_text:term(Callee)};
        _ -> Row
    end.

-spec tables(gctop_poll:poll(), integer()) -> [gctop_rank:table()].
tables(Poll, AskedNs) ->
    case about() of
        none ->
            [{waits, undefined,
              #{note => <<"Waits are sampled only for a monitor that is not passive.">>}}];
        Published ->
            {Age, About} = gctop_rank:take_age(Published, AskedNs),
            [{beam_backlogs, gctop_state:get(beam_backlogs, []), #{age_ns => Age}}
             | [{Table, Rows, maps:merge(Counts, About#{age_ns => Age})}
                || Table <- [waits, holders], Selections <- [gctop_poll:selections(Table, Poll)],
                   Selections =/= [],
                   {Rows, Counts} <- [gctop_rank:table(gctop_state:get(Table, []), Selections)]]]
    end.

%% None once nobody has had them sampled for a while.
-spec about() -> map() | none.
about() ->
    Oldest = gctop_units:now_ns() - ?MAX_WINDOW_NS,
    case gctop_state:get(about_waits, none) of
        #{at_ns := At} = About when At > Oldest -> About;
        _ -> none
    end.

%% The called servers as locks, their classes, and the `about' of both.
-spec servers() -> {[gctop_rank:row()], [gctop_rank:row()], map()} | none.
servers() ->
    case about() of
        none -> none;
        About -> {gctop_state:get(server_locks, []), gctop_state:get(server_classes, []), About}
    end.

-spec deadlocks() -> [gctop_json:object()] | undefined.
deadlocks() ->
    case about() of
        none -> undefined;
        _ -> gctop_state:get(deadlocks, [])
    end.
