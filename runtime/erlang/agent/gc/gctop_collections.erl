%% The counts of traced collections: by reason, by process, and the latest ones.
-module(gctop_collections).
-export([create/0, resume/0, record/3, publish/1, prune/0]).
-export([count/0, tables/2, about_heaps/0, ranks/1, top/2, add_to_row/2]).
-export_type([tally/0]).

-define(MAX_PROCESSES, 20000).
-define(MAX_RECENT, 64).
-define(WELL_COVERED, 80).
-define(EPOCH_NS, 1000000000).
-define(FIELDS, [gc_count, gc_time_ns, allocated_bytes, reclaimed_bytes, 'beam.major_gcs',
                 'beam.major_ns']).
-define(ZERO, {0, 0, 0, 0, 0, 0}).

%% The values of ?FIELDS.
-type counts() :: {integer(), integer(), integer(), integer(), integer(), integer()}.

%% `marks' are its counts as the epoch of its last collection began, and the one before that.
-record(process, {pid :: pid(), counts = ?ZERO :: counts(), epoch = 0 :: integer(),
                  marks = {?ZERO, ?ZERO} :: {counts(), counts()}}).

-record(tally, {since_ns = none :: none | integer(), counted_ns = 0 :: integer(),
                count = 0 :: integer(),
                %% Count, time, longest, and bytes reclaimed.
                reasons = #{} :: #{{atom(), atom()} => tuple()},
                %% Pauses, by the index of their bucket in the fine histogram.
                hist = #{} :: #{non_neg_integer() => pos_integer()},
                recent = [] :: [{integer(), pid(), gctop_gc_reason:collection()}]}).
-opaque tally() :: #tally{}.

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {keypos, #process.pid}]),
    ok.

%% In the tracer, which carries on from where the last one stopped.
-spec resume() -> tally().
resume() ->
    Tally = (published())#tally{since_ns = gctop_units:now_ns()},
    gctop_state:put(tracing_since_ns, Tally#tally.since_ns),
    gctop_state:put({sampler, gctop_tracer}, self()),
    publish(Tally),
    Tally.

-spec publish(tally()) -> ok.
publish(#tally{recent = Recent, count = Count} = Tally) ->
    gctop_state:put(traced_count, Count),
    gctop_state:put(traced_ns, counted_ns(Tally)),
    gctop_state:put(?MODULE, Tally#tally{recent = lists:sublist(Recent, ?MAX_RECENT),
                                         since_ns = none, counted_ns = counted_ns(Tally)}).

-spec published() -> #tally{}.
published() ->
    gctop_state:get(?MODULE, #tally{}).

-spec counted_ns(#tally{}) -> integer().
counted_ns(#tally{since_ns = none, counted_ns = Counted}) -> Counted;
counted_ns(#tally{since_ns = Since, counted_ns = Counted}) ->
    Counted + gctop_units:now_ns() - Since.

-spec record(pid(), gctop_gc_reason:collection(), tally()) -> tally().
record(Pid, {Kind, Reason, _, Ns, _, Reclaimed} = Collection, #tally{count = Count} = Tally) ->
    case gctop_process:is_own(Pid) of
        true ->
            add_reason({Kind, gctop}, Ns, Reclaimed, Tally);
        false ->
            add_process(Pid, Collection),
            #tally{hist = Hist, recent = Recent} = Tally,
            Slot = fine_bucket(Ns),
            Kept = if length(Recent) >= 2 * ?MAX_RECENT -> lists:sublist(Recent, ?MAX_RECENT);
                      true -> Recent
                   end,
            add_reason({Kind, Reason}, Ns, Reclaimed,
                       Tally#tally{hist = Hist#{Slot => maps:get(Slot, Hist, 0) + 1},
                                   recent = [{Count + 1, Pid, Collection} | Kept]})
    end.

%% Eight buckets for each power of two.
-spec fine_bucket(integer()) -> non_neg_integer().
fine_bucket(Ns) ->
    Clamped = min(max(Ns, 1), 1 bsl 40 - 1),
    Power = floor(math:log2(Clamped)),
    8 * Power + ((Clamped bsl 3) bsr Power) band 7.

-spec histograms(#{non_neg_integer() => pos_integer()}) -> gctop_json:object().
histograms(Hist) ->
    Fine = lists:sort(maps:to_list(Hist)),
    Add = fun({Bucket, Count}, Coarse) ->
              setelement(Bucket div 8 + 1, Coarse, element(Bucket div 8 + 1, Coarse) + Count)
          end,
    #{pause_hist => gctop_rank:trim(lists:foldl(Add, erlang:make_tuple(40, 0), Fine)),
      pause_hist_fine => [[Bucket, Count] || {Bucket, Count} <- Fine]}.

-spec add_reason({atom(), atom()}, integer(), integer(), #tally{}) -> #tally{}.
add_reason(Key, Ns, Reclaimed, #tally{reasons = Reasons} = Tally) ->
    {Count, Time, Longest, Bytes} = maps:get(Key, Reasons, {0, 0, 0, 0}),
    Sum = {Count + 1, Time + Ns, max(Longest, Ns), Bytes + gctop_units:bytes(Reclaimed)},
    Tally#tally{count = Tally#tally.count + 1, reasons = Reasons#{Key => Sum}}.

-spec add_process(pid(), gctop_gc_reason:collection()) -> boolean().
add_process(Pid, {Kind, _, _, Ns, Allocated, Reclaimed}) ->
    Known = ets:lookup(?MODULE, Pid),
    #process{counts = {Count, Time, A, R, Majors, MajorTime}} = Process =
        hd(Known ++ [#process{pid = Pid}]),
    Major = case Kind of major -> 1; minor -> 0 end,
    Epoch = gctop_units:now_ns() div ?EPOCH_NS,
    Counts = {Count + 1, Time + Ns, A + gctop_units:bytes(Allocated),
              R + gctop_units:bytes(Reclaimed), Majors + Major, MajorTime + Major * Ns},
    (Known =/= [] orelse ets:info(?MODULE, size) < ?MAX_PROCESSES) andalso
        ets:insert(?MODULE, Process#process{counts = Counts, epoch = Epoch,
                                            marks = marks(Process, Epoch)}).

-spec marks(#process{}, integer()) -> {counts(), counts()}.
marks(#process{epoch = Epoch, marks = Marks}, Epoch) -> Marks;
marks(#process{epoch = Last, marks = {Mark, _}, counts = Counts}, Epoch) when Last + 1 =:= Epoch ->
    {Counts, Mark};
marks(#process{counts = Counts}, _) -> {Counts, Counts}.

%% Drops the dead processes, and when the table is nearly full, the half that collected least.
%% It runs in the sweep, because reading a process can block.
-spec prune() -> ok.
prune() ->
    Seen = ets:select(?MODULE, [{'$1', [], [{{{element, 1, {element, #process.counts, '$1'}},
                                              {element, #process.pid, '$1'}}}]}]),
    {Dead, Alive} =
        lists:partition(fun({_, Pid}) -> process_info(Pid, status) =:= undefined end, Seen),
    Quiet = case length(Alive) > ?MAX_PROCESSES * 9 div 10 of
                true -> lists:sublist(lists:sort(Alive), ?MAX_PROCESSES div 2);
                false -> []
            end,
    lists:foreach(fun({_, Pid}) -> ets:delete(?MODULE, Pid) end, Dead ++ Quiet).

-spec count() -> integer().
count() ->
    gctop_state:get(traced_count, 0).

-spec ranks(atom()) -> boolean().
ranks(Field) ->
    lists:member(Field, ?FIELDS).

-spec top(gctop_poll:selection(), all | [pid()]) -> [pid()].
top(#{sort := Field, by := By, ascending := Ascending, limit := Limit}, Among) ->
    Index = 1 + length(lists:takewhile(fun(Other) -> Other =/= Field end, ?FIELDS)),
    Epoch = gctop_units:now_ns() div ?EPOCH_NS,
    Processes = case Among of
                    all -> ets:tab2list(?MODULE);
                    _ -> [Process || Pid <- Among, Process <- ets:lookup(?MODULE, Pid)]
                end,
    Sorted = lists:sort([{case By of
                              growth -> Total - element(Index, element(2, marks(Process, Epoch)));
                              total -> 0
                          end, Total, Pid}
                         || #process{pid = Pid, counts = Counts} = Process <- Processes,
                            Total <- [element(Index, Counts)]]),
    Ranked = if Ascending -> Sorted; true -> lists:reverse(Sorted) end,
    [Pid || {_, _, Pid} <- lists:sublist(Ranked, Limit)].

%% A row has one window of growth. Where the sweep has set one, these counters' own growth, of the
%% last second or two, is scaled to it.
-spec add_to_row(pid(), gctop_rank:row()) -> gctop_rank:row().
add_to_row(Pid, Row) ->
    case ets:lookup(?MODULE, Pid) of
        [#process{counts = Counts} = Process] ->
            Now = gctop_units:now_ns(),
            Epoch = Now div ?EPOCH_NS,
            Own = max(1, Now - max((Epoch - 1) * ?EPOCH_NS, gctop_state:get(tracing_since_ns, 0))),
            #{window_ns := Window} = Growth =
                case Row of #{growth := #{} = Swept} -> Swept; _ -> #{window_ns => Own} end,
            Totals = fields(Counts),
            Earlier = fields(element(2, marks(Process, Epoch))),
            Scale = fun(Field, N) -> round((N - map_get(Field, Earlier)) * Window / Own) end,
            Grown = maps:map(Scale, Totals),
            (maps:merge(Row, Totals))#{growth => maps:merge(Growth, Grown)};
        [] ->
            Row
    end.

-spec fields(counts()) -> #{atom() => integer()}.
fields(Counts) ->
    maps:from_list(lists:zip(?FIELDS, tuple_to_list(Counts))).

-spec about_heaps() -> gctop_json:object().
about_heaps() ->
    Counted = gctop_state:get(traced_ns, 0),
    #{counted_by_field => if Counted > 0 -> maps:from_keys(?FIELDS, Counted); true -> undefined end,
      needs_deep => needs_deep(),
      note => case gctop_state:get(node_stats, #{}) of
                  #{coverage := Coverage} when is_number(Coverage), Coverage < ?WELL_COVERED ->
                      <<"Collections are sampled: tracing covers ", (percent(Coverage))/binary,
                        ".">>;
                  _ ->
                      undefined
              end}.

-spec percent(float()) -> binary().
percent(Share) ->
    <<(float_to_binary(Share, [{decimals, if Share < 10 -> 1; true -> 0 end}]))/binary, $%>>.

-spec needs_deep() -> true | undefined.
needs_deep() ->
    case gctop_state:get(demand, absent) =:= deep orelse gctop_options:get(trace_rate) =:= 0 of
        true -> undefined;
        false -> true
    end.

%% The tables that tracing fills, and what it adds to `gc'.
-spec tables(integer(), float() | undefined) ->
          {[gctop_rank:table()], gctop_json:object()}.
tables(Since, Coverage) ->
    #tally{reasons = Counts, recent = Recent, hist = Hist, counted_ns = Counted} = published(),
    Reasons = [#{kind => Kind, reason => Reason, count => Count, time_ns => Time, max_ns => Longest,
                 reclaimed_bytes => Bytes}
               || {{Kind, Reason}, {Count, Time, Longest, Bytes}} <- maps:to_list(Counts)],
    Phases = [(gctop_rank:sums(Rows, [count, time_ns]))#{name => Kind, group => compact}
              || Kind <- [minor, major],
                 Rows <- [[Row || #{kind := K} = Row <- Reasons, K =:= Kind]], Rows =/= []],
    Pauses = case [Ns || #{reason := Reason, max_ns := Ns} <- Reasons, Reason =/= gctop] of
                 [] -> #{};
                 Longests -> (histograms(Hist))#{max_ns => lists:max(Longests)}
             end,
    About = #{counted_ns => Counted, lower_bound => true, needs_deep => needs_deep()},
    {[{reasons, Reasons, About#{note => note(Coverage)}},
      {phases, Phases,
       About#{note => <<"This collector copies, one process at a time: there is no mark or "
                        "sweep.">>}},
      {recent, [recent(Seq, Pid, Collection) || {Seq, Pid, Collection} <- lists:reverse(Recent),
                                                Seq > Since], undefined}],
     Pauses}.

-spec recent(integer(), pid(), gctop_gc_reason:collection()) -> gctop_rank:row().
recent(Seq, Pid, {Kind, Reason, EndNs, Ns, _, Reclaimed}) ->
    Start = erlang:convert_time_unit(erlang:system_info(start_time), native, nanosecond),
    #{seq => Seq, at_ns => EndNs - Start, kind => Kind, reason => Reason,
      heap => gctop_text:term(Pid), time_ns => Ns, pause_ns => Ns,
      reclaimed_bytes => gctop_units:bytes(Reclaimed)}.

-spec note(float() | undefined) -> binary().
note(Coverage) ->
    case {gctop_state:is_on(tracer), gctop_options:get(trace_rate),
          gctop_state:get(demand, absent)} of
        {true, _, _} when Coverage =:= undefined ->
            <<"Reasons are inferred from traced collections.">>;
        {true, _, _} ->
            <<"Reasons are inferred; tracing covers ", (percent(Coverage))/binary,
              " of collections.">>;
        {false, 0, _} -> <<"Tracing is off: GCTOP_ERLANG_TRACE_RATE is 0.">>;
        {false, _, deep} ->
            <<"Not traced while another trace session exists: two can crash this OTP.">>;
        {false, _, _} -> <<"The VM reports single collections only to a tracer.">>
    end.
