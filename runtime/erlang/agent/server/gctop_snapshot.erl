%% Puts a snapshot together from what the samplers have published.
-module(gctop_snapshot).
-export([refresh/2, build/2]).
-import(gctop_poll, [selections/2, wants_rows/1]).

%% The VM counts collections for the whole node, so on an idle one most are the agent's.
-define(VM_TOTAL, <<"with gctop's own">>).
-define(SAMPLE_MS, 35).
-define(READ_MS, 25).
%% A monitor that takes one sample should get a whole one, where a sweep is that quick.
-define(FIRST_SAMPLE_MS, 700).
-define(FIRST_READ_MS, 200).
-define(MAX_PROCESSES_TO_AWAIT, 200000).

%% Has the samplers that this poll needs read the node. `MayWait' for a first or a final snapshot.
-spec refresh(gctop_poll:poll(), boolean()) -> gctop_poll:asked().
refresh(Poll, MayWait) ->
    At = gctop_units:now_ns(),
    {SampleMs, ReadMs} =
        case MayWait andalso erlang:system_info(process_count) =< ?MAX_PROCESSES_TO_AWAIT of
            true -> {?FIRST_SAMPLE_MS, ?FIRST_READ_MS};
            false -> {?SAMPLE_MS, ?READ_MS}
        end,
    Tracer = [gctop_tracer || gctop_state:is_on(tracer)],
    gctop_sampler:refresh(Tracer ++ [gctop_node_stats | samplers(Poll)], SampleMs),
    #{at_ns => At, until_ms => erlang:monotonic_time(millisecond) + ReadMs}.

%% A passive poll for sums alone gets those of the processes only where a sweep costs little. The
%% sweep also prunes the tracer's table, so a watching poll always asks for it.
-spec samplers(gctop_poll:poll()) -> [module()].
samplers(#{watching := Watching} = Poll) ->
    [gctop_sweep
     || Watching orelse wants_rows(selections(heaps, Poll)) orelse gctop_heaps:is_small()]
        ++ [gctop_lock_totals || selections(locks, Poll) =/= [], gctop_lcnt:is_counting()]
        ++ [gctop_stores || selections(stores, Poll) =/= []].

-spec build(gctop_poll:poll(), gctop_poll:asked()) -> gctop_json:object().
build(#{since := Since, detail := Detail} = Poll, #{at_ns := AskedNs} = Asked) ->
    Stats = gctop_state:get(node_stats, #{}),
    Detailed = [Pid || {heaps, #{id := Id}} <- [Detail], Pid <- gctop_text:to_pid(Id)],
    {Traced, Pauses, AboutTraced} =
        gctop_collections:tables(Since, maps:get(coverage, Stats, undefined)),
    Parts = [{heaps, gctop_sweep, gctop_heaps:table(selections(heaps, Poll), Detailed, Asked)},
             {locks, gctop_lock_totals, gctop_locks:table(selections(locks, Poll), AskedNs)},
             {stores, gctop_stores, gctop_stores:table(selections(stores, Poll), AskedNs)},
             {threads, gctop_node_stats, threads(selections(threads, Poll), Stats)},
             {gc, gctop_node_stats, gc(Stats, Pauses, AskedNs)}],
    About = maps:from_list([{Table, with_failure(Sampler, Its)}
                            || {Table, Sampler, {_, Its}} <- Parts]),
    Tables = lists:foldl(fun({_, _, {Rows, _}}, All) -> maps:merge(All, Rows) end, Traced, Parts),
    Tables#{uptime_ns => gctop_units:now_ns(), deep => gctop_probes:deep(),
            detail => detail(Detail), name => gctop_hello:name(),
            gauges => maps:get(gauges, Stats, undefined),
            about => (maps:merge(AboutTraced, About))#{
                       waits => #{note => <<"Not read: asking where every process waits would wake "
                                            "them all. See the function of a process.">>}}}.

-spec with_failure(module(), gctop_json:object()) -> gctop_json:object().
with_failure(Sampler, About) ->
    case gctop_sampler:failure(Sampler) of
        undefined -> About;
        Note -> About#{note => Note}
    end.

%% The counts were read a moment before the snapshot's own time, so they bring their own clock.
-spec gc(map(), gctop_json:object(), integer()) -> {gctop_json:object(), gctop_json:object()}.
gc(#{gc := Gc, at_ns := At, counted_ns := Counted} = Stats, Pauses, AskedNs) ->
    {#{gc => maps:merge(Gc, Pauses)},
     #{counted_ns => At, age_ns => element(1, gctop_rank:take_age(Stats, AskedNs)),
       covers => #{count => ?VM_TOTAL, reclaimed_bytes => ?VM_TOTAL},
       counted_by_field => #{time_ns => Counted, pause_ns => Counted},
       note => case gctop_accounting:is_sampled() of
                   true -> <<"Time is sampled, to spare this busy node, and summed over the "
                             "schedulers; a pause stops one process.">>;
                   false -> <<"Time is counted while watched, and summed over the schedulers; a "
                              "pause stops one process.">>
               end}};
gc(_, _, _) ->
    {#{}, #{note => <<"The schedulers have not answered yet.">>}}.

-spec threads([gctop_poll:selection()], map()) -> {gctop_json:object(), gctop_json:object()}.
threads(Selections, Stats) ->
    All = maps:get(threads, Stats, []),
    {Rows, Matched} = gctop_rank:select(All, [id], Selections),
    {#{threads => Rows},
     #{title => <<"Schedulers">>, population => length(All), matched => Matched}}.

-spec detail(none | {gctop_poll:table(), gctop_poll:identity()}) -> gctop_json:object() | undefined.
detail(none) ->
    undefined;
detail({Table, Identity}) ->
    Found = case Table of
                heaps -> gctop_heaps:detail(Identity);
                locks -> gctop_locks:detail(Identity);
                stores -> gctop_stores:detail(Identity);
                threads ->
                    hd([#{} || #{id := Id} <- maps:get(threads, gctop_state:get(node_stats, #{}), []),
                               Id =:= maps:get(id, Identity, none)] ++ [undefined]);
                waits -> undefined
            end,
    case Found of
        undefined -> undefined;
        _ -> maps:merge(Found, Identity#{table => Table})
    end.
