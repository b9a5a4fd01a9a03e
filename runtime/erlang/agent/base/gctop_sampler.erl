%% A process that reads one part of the node when a poll wants it and its budget allows, and
%% publishes what it read. Any such read can block, so a poll waits for it only briefly.
-module(gctop_sampler).
-export([start/1, refresh/2, failure/1]).

%% The share of a core in percent, the options of the process, and the first state.
-callback init() -> {number(), [term()], State :: term()}.
%% Returns what is to be charged: the time `elapsed', nothing if it `paced' itself, or the time up
%% to what the work can cost, since on a saturated node most of it goes in waiting for a core.
-callback sample(State) -> {elapsed | paced | {at_most, integer()}, State}.

-define(BURST_MS, 50).
-define(IDLE_MS, 5000).
-define(IDLE_SAMPLES, 24).

-record(sampler, {module :: module(), state :: term(), budget :: gctop_budget:budget(),
                  idle_samples = 0 :: non_neg_integer()}).

-spec start(module()) -> pid().
start(Module) ->
    {Percent, Options, State} = Module:init(),
    Sampler = #sampler{module = Module, state = State,
                       budget = gctop_budget:new(Percent, ?BURST_MS)},
    Pid = gctop_process:spawn(fun() -> loop(Sampler) end, Options),
    gctop_state:put({took_ms, Module}, 0),
    gctop_state:put({sampler, Module}, Pid),
    Pid.

%% Asks each for a new sample, and waits for those that are usually done within the time.
-spec refresh([module()], non_neg_integer()) -> ok.
refresh(Modules, WaitMs) ->
    Deadline = erlang:monotonic_time(millisecond) + WaitMs,
    Asked = [ask(Module, gctop_state:get({took_ms, Module}, 0) =< WaitMs) || Module <- Modules],
    lists:foreach(fun(Alias) -> await(Alias, Deadline) end, lists:append(Asked)).

-spec ask(module(), boolean()) -> [reference()].
ask(Module, Quick) ->
    Pid = gctop_state:get({sampler, Module}, undefined),
    Aliases = [monitor(process, Pid, [{alias, reply_demonitor}]) || Quick],
    Pid ! {refresh, Aliases},
    Aliases.

-spec await(reference(), integer()) -> true.
await(Alias, Deadline) ->
    receive
        {Alias, sampled} -> true;
        {'DOWN', Alias, _, _, _} -> true
    after max(0, Deadline - erlang:monotonic_time(millisecond)) ->
        demonitor(Alias, [flush]),
        receive {Alias, sampled} -> true after 0 -> true end
    end.

%% Why the latest sample failed, as a table's note.
-spec failure(module()) -> binary() | undefined.
failure(Module) ->
    gctop_state:get({failure, Module}, undefined).

%% A sample too slow to wait for is also taken between polls that are far apart, for a while.
-spec loop(#sampler{}) -> no_return().
loop(#sampler{module = Module, idle_samples = Left} = Sampler) ->
    Timeout = case Left > 0 andalso gctop_state:get({took_ms, Module}, 0) > ?BURST_MS of
                   true -> ?IDLE_MS;
                   false -> infinity
               end,
    receive
        {refresh, Aliases} ->
            Waiting = gather(Aliases),
            Next = sample_within_budget(Sampler),
            lists:foreach(fun(Alias) -> Alias ! {Alias, sampled} end, Waiting),
            loop(Next#sampler{idle_samples = ?IDLE_SAMPLES});
        _Late ->
            loop(Sampler)
    after Timeout ->
        loop((sample_within_budget(Sampler))#sampler{idle_samples = Left - 1})
    end.

-spec gather([reference()]) -> [reference()].
gather(Aliases) ->
    receive {refresh, More} -> gather(More ++ Aliases) after 0 -> Aliases end.

-spec sample_within_budget(#sampler{}) -> #sampler{}.
sample_within_budget(#sampler{budget = Budget} = Sampler) ->
    case gctop_budget:rest_ms(Budget) =:= 0 orelse gctop_state:get(finishing, false) of
        true -> sample(Sampler);
        false -> Sampler
    end.

-spec sample(#sampler{}) -> #sampler{}.
sample(#sampler{module = Module, state = State, budget = Budget} = Sampler) ->
    Started = gctop_units:now_ns(),
    {Charge, Next} =
        try Module:sample(State) of
            Result -> gctop_state:put({failure, Module}, undefined), Result
        catch
            _:Reason:Stack ->
                Note = gctop_text:concat(["The agent could not read this: ",
                                          gctop_text:failure(Reason, Stack)]),
                gctop_state:put({failure, Module}, Note),
                {elapsed, State}
        end,
    Took = gctop_units:now_ns() - Started,
    gctop_state:put({took_ms, Module}, Took div 1000000),
    Cost = case Charge of elapsed -> Took; paced -> 0; {at_most, Ns} -> min(Took, Ns) end,
    Sampler#sampler{state = Next, budget = gctop_budget:charge(Cost, Budget)}.
