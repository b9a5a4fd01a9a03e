%% Puts a snapshot together from what the samplers have published.
-module(gctop_snapshot).
-export([refresh/2, build/2]).
-import(gctop_poll, [selections/2, wants_rows/1]).

-define(SAMPLE_MS, 35).
-define(READ_MS, 25).
%% A monitor that takes one sample should get a whole one, where a sweep is that quick.
-define(FIRST_SAMPLE_MS, 700).
-define(FIRST_READ_MS, 200).
-define(MAX_PROCESSES_TO_AWAIT, 200000).

%% Has the samplers that this poll needs read the node. `MayWait' for a first or a final snapshot.
-spec refresh(gctop_poll:poll(), boolean()) -> gctop_poll:asked().
refresh(#{watching := Watching, deep := Deep} = Poll, MayWait) ->
    At = gctop_units:now_ns(),
    {SampleMs, ReadMs} =
        case MayWait andalso erlang:system_info(process_count) =< ?MAX_PROCESSES_TO_AWAIT of
            true -> {?FIRST_SAMPLE_MS, ?FIRST_READ_MS};
            false -> {?SAMPLE_MS, ?READ_MS}
        end,
    Tracer = [gctop_tracer || gctop_state:is_on(tracer)],
    gctop_sampler:refresh(Tracer ++ [gctop_node_stats | samplers(Poll)], SampleMs),
    %% After the sweep, whose table says which processes to look at.
    gctop_sampler:refresh([gctop_waits || Watching], ReadMs),
    gctop_sampler:refresh([gctop_atoms || Deep, gctop_options:get(trace_rate) > 0], 0),
    #{at_ns => At, until_ms => erlang:monotonic_time(millisecond) + ReadMs}.

%% A passive poll for sums alone gets those of the processes only where a sweep costs little. The
%% sweep also prunes the tracer's table, so a watching poll always asks for it.
-spec samplers(gctop_poll:poll()) -> [module()].
samplers(#{watching := Watching} = Poll) ->
    WantsProcesses = Watching orelse wants_rows(selections(heaps, Poll)),
    [gctop_sweep || WantsProcesses orelse gctop_heaps:is_small()]
        ++ [gctop_registries || WantsProcesses]
        ++ [gctop_lock_totals || selections(locks, Poll) =/= [], gctop_lcnt:is_counting()]
        ++ [gctop_stores || selections(stores, Poll) =/= []]
        ++ [gctop_own_tables || gctop_poll:other_tables(Poll) =/= []].

-spec build(gctop_poll:poll(), gctop_poll:asked()) -> gctop_json:object().
build(#{since := Since, detail := Detail} = Poll, #{at_ns := AskedNs} = Asked) ->
    Detailed = [Pid || {heaps, #{id := Id}} <- [Detail], Pid <- gctop_text:to_pid(Id)],
    Stats = gctop_state:get(node_stats, #{}),
    {Traced, Pauses} = gctop_collections:tables(Since, maps:get(coverage, Stats, undefined)),
    Parts = [{gctop_sweep, gctop_heaps:tables(selections(heaps, Poll), Detailed, Asked)},
             {gctop_lock_totals, gctop_locks:tables(selections(locks, Poll), AskedNs)},
             {gctop_stores, gctop_stores:tables(selections(stores, Poll), AskedNs)},
             {gctop_waits, gctop_waits:tables(Poll, AskedNs)},
             {gctop_node_stats, gctop_node_tables:tables(Poll, Stats, Pauses, AskedNs)},
             {gctop_own_tables, gctop_own_tables:tables(Poll, AskedNs)},
             {gctop_tracer, Traced}],
    Tables = [{Name, Rows, with_failure(Sampler, About)}
              || {Sampler, Its} <- Parts, {Name, Rows, About} <- Its],
    (maps:from_list([{Name, Rows} || {Name, Rows, _} <- Tables]))#{
      about => maps:from_list([{Name, About} || {Name, _, About} <- Tables]),
      uptime_ns => gctop_units:now_ns(), name => gctop_hello:name(), deep => gctop_probes:deep(),
      deadlocks => gctop_waits:deadlocks(), detail => detail(Detail)}.

-spec with_failure(module(), gctop_json:object() | undefined) -> gctop_json:object() | undefined.
with_failure(Sampler, About) ->
    case gctop_sampler:failure(Sampler) of
        Note when is_binary(Note), is_map(About) -> About#{note => Note};
        _ -> About
    end.

-spec detail(none | {gctop_poll:table(), gctop_poll:identity()}) -> gctop_json:object() | undefined.
detail(none) ->
    undefined;
detail({Table, Identity}) ->
    Found = case Table of
                heaps -> gctop_heaps:detail(Identity);
                locks -> gctop_locks:detail(Identity);
                stores -> gctop_stores:detail(Identity);
                threads ->
                    row_detail(maps:get(threads, gctop_state:get(node_stats, #{}), []), Identity);
                beam_restarts -> row_detail(gctop_restarts:rows(), Identity);
                _ when Table =:= waits; Table =:= holders; Table =:= beam_backlogs ->
                    row_detail(gctop_state:get(Table, []), Identity);
                _ -> undefined
            end,
    case Found of
        undefined -> undefined;
        _ -> maps:merge(Found, Identity#{table => Table})
    end.

%% For a table whose rows say all that is known.
-spec row_detail([gctop_rank:row()], gctop_poll:identity()) -> gctop_json:object() | undefined.
row_detail(Rows, Identity) ->
    hd([#{stack => maps:get(stack, Row, maps:get('beam.stack', Row, undefined))}
        || #{id := Id} = Row <- Rows, Id =:= maps:get(id, Identity, none)] ++ [undefined]).
