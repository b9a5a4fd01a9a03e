%% Figures of the whole node: collections, memory by category, and the schedulers.
-module(gctop_node_stats).
-behaviour(gctop_sampler).
-export([init/0, sample/1]).

%% For each scheduler, in nanoseconds: all the time accounted for, and the part spent collecting.
-type accounts() :: #{{atom(), integer()} => {integer(), integer()}}.

-record(stats, {at_ns = 0 :: integer(),
                 accounts = #{} :: accounts(),
                 counted_ns = 0 :: integer(),
                 gc_ns = 0 :: integer(),
                 %% Where the window of the percentages began, and what the last window gave.
                 mark = none :: none | map(),
                 shares = #{} :: map(),
                 names = #{} :: gctop_restarts:names(),
                 %% When the allocators were last read, and their rows.
                 allocators = none :: none | {integer(), [gctop_rank:row()]}}).

-define(MIN_WINDOW_NS, 250000000).
%% Reading the allocators wakes every scheduler once for each.
-define(ALLOCATORS_NS, 3000000000).

-spec init() -> {pos_integer(), [term()], #stats{}}.
init() ->
    {10, [{priority, high}, {min_heap_size, 10000}], #stats{accounts = accounts()}}.

-spec sample(#stats{}) -> {elapsed, #stats{}}.
sample(Earlier) ->
    Traced = gctop_collections:count(),
    {Count, Reclaimed, _} = erlang:statistics(garbage_collection),
    Now = gctop_units:now_ns(),
    Stats = update_shares(Count, Traced, account(read_slower(Earlier#stats{at_ns = Now}))),
    #stats{counted_ns = Counted, gc_ns = Collecting, shares = Shares,
           allocators = {_, Allocators}} = Stats,
    Time = case Counted of 0 -> undefined; _ -> Collecting end,
    gctop_state:put(node_stats,
                    #{at_ns => Now, counted_ns => Counted,
                      coverage => maps:get(coverage, Shares, undefined),
                      gc => #{count => Count, reclaimed_bytes => gctop_units:bytes(Reclaimed),
                              time_ns => Time, pause_ns => Time},
                      gauges => gctop_gauges:read(Shares, Allocators), allocators => Allocators,
                      mostly_own => maps:get(mostly_own, Shares, false),
                      threads => threads(Shares)}),
    {elapsed, Stats}.

-spec read_slower(#stats{}) -> #stats{}.
read_slower(#stats{at_ns = Now, names = Names, allocators = Allocators} = Stats) ->
    Stats#stats{names = case gctop_state:is_on(restarts) of
                            true -> gctop_restarts:check_names(Names);
                            false -> #{}
                        end,
                allocators = case Allocators of
                                 {At, _} when Now - At < ?ALLOCATORS_NS -> Allocators;
                                 _ -> {Now, gctop_allocators:read()}
                             end}.

-spec accounts() -> accounts().
accounts() ->
    Nanoseconds = fun(Ticks) -> erlang:convert_time_unit(Ticks, perf_counter, nanosecond) end,
    maps:from_list(
      [{{Type, Id}, {Nanoseconds(lists:sum(maps:values(Counters))),
                     Nanoseconds(map_get(gc, Counters) + maps:get(gc_full, Counters, 0))}}
       || #{type := Type, id := Id, counters := Counters}
              <- erlang:statistics(microstate_accounting),
          Type =:= scheduler orelse Type =:= dirty_cpu_scheduler]).

%% The time counted is the VM's own sum, so it is right even if the user stops or resets msacc.
-spec account(#stats{}) -> #stats{}.
account(#stats{accounts = Earlier, counted_ns = Counted, gc_ns = Collecting} = Stats) ->
    Accounts = accounts(),
    {Totals, Collected} = lists:unzip(maps:values(since(Accounts, Earlier))),
    Stats#stats{accounts = Accounts, counted_ns = Counted + lists:max(Totals),
                  gc_ns = Collecting + lists:sum(Collected)}.

%% Of pairs whose first element, the whole, falls only when both are reset.
-spec since(#{Key => {integer(), integer()}}, #{Key => {integer(), integer()}}) ->
          #{Key => {integer(), integer()}}.
since(Pairs, Earlier) ->
    maps:map(fun(Key, {Whole, Part}) ->
                 case Earlier of
                     #{Key := {W, P}} when W =< Whole -> {Whole - W, max(0, Part - P)};
                     _ -> {Whole, Part}
                 end
             end, Pairs).

%% Percentages are of the time since the last window ended, unless that is too short to tell.
-spec update_shares(integer(), integer(), #stats{}) -> #stats{}.
update_shares(Count, Traced, #stats{at_ns = Now, accounts = Accounts, mark = Earlier} = Stats) ->
    case {gctop_state:is_on(accounting), Earlier} of
        {false, _} ->
            Stats#stats{mark = none, shares = #{}};
        {true, #{at_ns := At}} when Now - At < ?MIN_WINDOW_NS ->
            Stats;
        {true, _} ->
            Mark = #{at_ns => Now, busy => busy(), gc => Accounts, count => Count, traced => Traced,
                     tracing => gctop_state:is_on(tracer), own => element(2, gctop_process:usage()),
                     reductions => element(1, erlang:statistics(reductions))},
            Stats#stats{mark = Mark, shares = shares(Mark, Earlier)}
    end.

-spec busy() -> accounts().
busy() ->
    Normal = erlang:system_info(schedulers),
    Times = case erlang:statistics(scheduler_wall_time) of undefined -> []; List -> List end,
    Key = fun(Id) when Id =< Normal -> {scheduler, Id};
             (Id) -> {dirty_cpu_scheduler, Id - Normal}
          end,
    maps:from_list([{Key(Id), {Total, Active}} || {Id, Active, Total} <- Times]).

-spec shares(map(), none | map()) -> map().
shares(_, none) ->
    #{};
shares(Mark, Earlier) ->
    [Busy, Gc] = [since(map_get(Key, Mark), map_get(Key, Earlier)) || Key <- [busy, gc]],
    [Count, Traced, Own, Reductions] =
        [map_get(Key, Mark) - map_get(Key, Earlier) || Key <- [count, traced, own, reductions]],
    #{busy => Busy, gc => Gc, mostly_own => 2 * Own > Reductions,
      utilisation => percent(Busy, schedulers(scheduler)),
      dirty_utilisation => percent(Busy, schedulers(dirty_cpu_scheduler)),
      coverage => case map_get(tracing, Mark) andalso map_get(tracing, Earlier) of
                      true -> percent(Traced, Count);
                      false -> undefined
                  end}.

-spec percent(accounts() | integer(), [{atom(), integer()}] | integer()) -> float() | undefined.
percent(Pairs, Keys) when is_map(Pairs) ->
    {Wholes, Parts} = lists:unzip(maps:values(maps:with(Keys, Pairs))),
    percent(lists:sum(Parts), lists:sum(Wholes));
percent(_, 0) ->
    undefined;
percent(Part, Whole) ->
    round(1000 * min(Part, Whole) / Whole) / 10.

-spec schedulers(scheduler | dirty_cpu_scheduler) -> [{atom(), integer()}].
schedulers(Type) ->
    Item = case Type of
               scheduler -> schedulers_online;
               dirty_cpu_scheduler -> dirty_cpu_schedulers_online
           end,
    [{Type, Id} || Id <- lists:seq(1, erlang:system_info(Item))].

%% The dirty CPU schedulers share one run queue, the last in the VM's list.
-spec threads(map()) -> [gctop_rank:row()].
threads(Shares) ->
    Queues = list_to_tuple(erlang:statistics(run_queue_lengths)),
    [begin
         {Prefix, Name, Queue} =
             case Type of
                 scheduler -> {<<>>, <<"scheduler ">>, element(Id, Queues)};
                 dirty_cpu_scheduler -> {<<"d">>, <<"dirty CPU scheduler ">>, undefined}
             end,
         Number = integer_to_binary(Id),
         #{id => <<Prefix/binary, Number/binary>>, name => <<Name/binary, Number/binary>>,
           'beam.busy' => percent(maps:get(busy, Shares, #{}), [Key]),
           'beam.in_gc' => percent(maps:get(gc, Shares, #{}), [Key]),
           'beam.run_queue' => Queue}
     end || {Type, Id} = Key <- schedulers(scheduler) ++ schedulers(dirty_cpu_scheduler)].
