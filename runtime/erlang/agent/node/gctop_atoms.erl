%% Which code makes atoms. While their number grows, a deep probe traces the calls that make them,
%% for a moment in each round. It leaves alone a function that the user traces.
-module(gctop_atoms).
-behaviour(gctop_sampler).
-export([init/0, sample/1]).

-define(MAKERS,
        [{erlang, list_to_atom, 1}, {erlang, binary_to_atom, 1}, {erlang, binary_to_atom, 2}]).
-define(MIN_NEW_PER_S, 20).
-define(MIN_ROUND_NS, 900000000).
-define(TRACE_MS, 50).
-define(MAX_CALLS, 200).
-define(MAX_ROWS, 20).

-record(atoms, {count = 0 :: integer(), at_ns = none :: none | integer(),
                rows = #{} :: #{binary() => gctop_rank:row()}}).

-spec init() -> {pos_integer(), [term()], #atoms{}}.
init() ->
    {1, [{priority, high}], #atoms{}}.

-spec sample(#atoms{}) -> {paced | {at_most, integer()}, #atoms{}}.
sample(#atoms{count = Before, at_ns = At, rows = Rows} = Atoms) ->
    Now = gctop_units:now_ns(),
    Count = erlang:system_info(atom_count),
    if
        At =/= none, Now - At < ?MIN_ROUND_NS ->
            {paced, Atoms};
        At =/= none, (Count - Before) * 1000000000 >= (Now - At) * ?MIN_NEW_PER_S ->
            Next = lists:foldl(fun add/2, Rows, trace()),
            gctop_state:put(beam_atom_makers, maps:values(Next)),
            {{at_most, 5000000}, #atoms{count = Count, at_ns = Now, rows = Next}};
        true ->
            {paced, Atoms#atoms{count = Count, at_ns = Now}}
    end.

%% In a process of its own, so that the calls beyond the limit go with it. If that is killed, the VM
%% drops the patterns of a dead tracer.
-spec trace() -> [{pid(), mfa(), term()}].
trace() ->
    Caller = self(),
    Tracer =
        gctop_process:spawn(fun() -> Caller ! {self(), trace_briefly()} end, [{priority, high}]),
    receive {Tracer, Calls} -> Calls end.

-spec trace_briefly() -> [{pid(), mfa(), term()}].
trace_briefly() ->
    Free = [Maker || Maker <- ?MAKERS, erlang:trace_info(Maker, all) =:= {all, false}],
    _ = [erlang:trace_pattern(Maker, [{'_', [], [{message, {caller_line}}]}], [{meta, self()}])
         || Maker <- Free],
    Calls = collect(?MAX_CALLS, erlang:monotonic_time(millisecond) + ?TRACE_MS),
    _ = [erlang:trace_pattern(Maker, false, [meta]) || Maker <- Free],
    Calls.

-spec collect(integer(), integer()) -> [{pid(), mfa(), term()}].
collect(0, _) ->
    [];
collect(Room, DeadlineMs) ->
    receive
        {trace_ts, Pid, call, {Module, Function, Arguments}, Frame, _} ->
            [{Pid, {Module, Function, length(Arguments)}, Frame} | collect(Room - 1, DeadlineMs)]
    after max(0, DeadlineMs - erlang:monotonic_time(millisecond)) ->
        []
    end.

%% binary_to_atom/1 calls binary_to_atom/2, and is counted once.
-spec add({pid(), mfa(), term()}, #{binary() => gctop_rank:row()}) ->
          #{binary() => gctop_rank:row()}.
add({Pid, Maker, {Module, Function, Arity, Place}}, Rows) when Module =/= erlang ->
    Location = [Item || {File, Line} <- [Place], Item <- [{file, File}, {line, Line}]],
    Site = gctop_text:frame({Module, Function, Arity, Location}),
    Calls = case Rows of #{Site := #{'beam.traced_calls' := Earlier}} -> Earlier; _ -> 0 end,
    gctop_names:ensure(rows, Pid),
    Row = #{id => Site, name => Site, 'beam.maker' => gctop_text:call(Maker),
            'beam.process' => gctop_names:name_and_pid(Pid), 'beam.traced_calls' => Calls + 1},
    if Calls > 0; map_size(Rows) < ?MAX_ROWS -> Rows#{Site => Row}; true -> Rows end;
add(_, Rows) ->
    Rows.
