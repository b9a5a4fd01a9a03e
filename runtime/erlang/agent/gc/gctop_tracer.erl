%% Receives the start and the end of each traced collection, within a budget of events.
%%
%% Each tick brings new tokens. Once they are spent, a process that collects is untraced and joins
%% a queue, from which later ticks trace it again in turn. So a node that collects too often for
%% the budget is sampled, and the cost stays the same.
-module(gctop_tracer).
-export([start/0, offer/1]).

-define(TICK_MS, 200).
%% Up to this many processes are traced at once. On a larger node the sweep offers the busiest,
%% because tracing them all stops the node for too long, and costs memory in each.
-define(MAX_AT_ONCE, 10000).
-define(MAX_QUEUED, 10000).
-define(MAX_PENDING, 10000).

-record(tracer, {tokens :: integer(),
                 traces_new = true :: boolean(),
                 queue = queue:new() :: queue:queue(pid()),
                 queued = #{} :: #{pid() => true},
                 pending = #{} :: #{pid() => gctop_gc_reason:pending()},
                 tally :: gctop_collections:tally()}).

%% Returns once tracing is on. Ends on `stop'.
-spec start() -> pid().
start() ->
    Options = [{priority, high}, {message_queue_data, off_heap}, {min_heap_size, 100000}],
    gctop_tracing:start(fun(Ready) -> gctop_process:spawn(fun() -> run(Ready) end, Options) end).

%% Asks for processes to trace, if the tracer started without them all.
-spec offer(fun(() -> [pid()])) -> ok.
offer(Busiest) ->
    Tracer = gctop_state:get(tracer_wanting, none),
    _ = is_pid(Tracer) andalso gctop_state:is_on(tracer) andalso (Tracer ! {offer, Busiest()}),
    ok.

-spec run(fun(() -> term())) -> ok.
run(Ready) ->
    AtOnce = erlang:system_info(process_count) =< ?MAX_AT_ONCE,
    gctop_tracing:set(new, true),
    _ = AtOnce andalso gctop_tracing:set(existing, true),
    gctop_tracing:set(self(), false),
    gctop_state:put(tracer_wanting, if AtOnce -> none; true -> self() end),
    Tally = gctop_collections:resume(),
    Ready(),
    _ = erlang:send_after(?TICK_MS, self(), tick),
    loop(#tracer{tokens = gctop_options:get(trace_rate), tally = Tally}).

-spec loop(#tracer{}) -> ok.
loop(#tracer{tally = Tally} = Tracer) ->
    receive
        {trace_ts, Pid, Event, Info, Ns} ->
            loop(event(Pid, Event, Info, Ns, Tracer));
        tick ->
            _ = erlang:send_after(?TICK_MS, self(), tick),
            loop(tick(Tracer));
        {offer, Pids} ->
            loop(lists:foldl(fun enqueue/2, Tracer, Pids));
        {refresh, Aliases} ->
            gctop_collections:publish(Tally),
            _ = [Alias ! {Alias, sampled} || Alias <- Aliases],
            loop(Tracer);
        stop ->
            gctop_tracing:set(new, false),
            gctop_collections:publish(Tally);
        _ ->
            loop(Tracer)
    end.

-spec event(pid(), atom(), [{atom(), integer()}], integer(), #tracer{}) -> #tracer{}.
event(Pid, Event, Info, Ns, #tracer{pending = Pending, tokens = Tokens, tally = Tally} = Tracer) ->
    case gctop_gc_reason:event(Event, Info, Ns, maps:get(Pid, Pending, none)) of
        {pending, State} ->
            Tracer#tracer{pending = Pending#{Pid => State}};
        none ->
            Tracer#tracer{pending = maps:remove(Pid, Pending)};
        {done, Collection} ->
            Counted = gctop_collections:record(Pid, Collection, Tally),
            keep_budget(Pid, Tracer#tracer{pending = maps:remove(Pid, Pending), tokens = Tokens - 1,
                                           tally = Counted})
    end.

-spec keep_budget(pid(), #tracer{}) -> #tracer{}.
keep_budget(Pid, #tracer{tokens = Tokens, queued = Queued} = Tracer)
  when Tokens > 0; is_map_key(Pid, Queued), Tokens rem 64 =/= 0 ->
    Tracer;
keep_budget(Pid, Tracer) ->
    gctop_tracing:set(Pid, false),
    enqueue(Pid, trace_new(false, Tracer)).

-spec trace_new(boolean(), #tracer{}) -> #tracer{}.
trace_new(On, #tracer{traces_new = On} = Tracer) ->
    Tracer;
trace_new(On, Tracer) ->
    gctop_tracing:set(new, On),
    %% Those born meanwhile go untraced, unless the sweep finds them busy.
    gctop_state:put(tracer_wanting, self()),
    Tracer#tracer{traces_new = On}.

-spec enqueue(pid(), #tracer{}) -> #tracer{}.
enqueue(Pid, #tracer{queued = Queued} = Tracer)
  when is_map_key(Pid, Queued); map_size(Queued) >= ?MAX_QUEUED ->
    Tracer;
enqueue(Pid, #tracer{queue = Queue, queued = Queued} = Tracer) ->
    Tracer#tracer{queue = queue:in(Pid, Queue), queued = Queued#{Pid => true}}.

%% A second's tokens can be saved up, and an overdraft is paid back, for five seconds at most.
-spec tick(#tracer{}) -> #tracer{}.
tick(#tracer{tokens = Left, pending = Pending} = Tracer) ->
    Rate = gctop_options:get(trace_rate),
    Tokens = min(Rate, max(Left, -5 * Rate) + ceil(Rate * ?TICK_MS / 1000)),
    %% A process that is killed or untraced in a collection never sends the end.
    Next = Tracer#tracer{tokens = Tokens,
                         pending = if map_size(Pending) > ?MAX_PENDING -> #{}; true -> Pending end},
    case Tokens > 0 of
        true -> admit((Tokens + 3) div 4, trace_new(true, Next));
        false -> Next
    end.

%% Switching a process on and off costs about as much as one traced collection.
-spec admit(non_neg_integer(), #tracer{}) -> #tracer{}.
admit(Count, #tracer{queue = Queue, queued = Queued, tokens = Tokens} = Tracer) ->
    case Count > 0 andalso queue:out(Queue) of
        {{value, Pid}, Rest} ->
            gctop_tracing:set(Pid, true),
            admit(Count - 1, Tracer#tracer{queue = Rest, queued = maps:remove(Pid, Queued),
                                           pending = maps:remove(Pid, Tracer#tracer.pending),
                                           tokens = Tokens - 1});
        _ ->
            Tracer
    end.
