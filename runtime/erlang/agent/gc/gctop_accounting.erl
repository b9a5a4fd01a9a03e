%% Keeps the VM's time accounting on while a monitor watches, and puts it back afterwards.
%%
%% Microstate accounting reads the clock whenever a scheduler switches process or collects, which
%% takes a fifth of the throughput of a node that does little but pass messages. On such a node it
%% is on for only a part of each period; the shares are taken of the time that the VM counted.
-module(gctop_accounting).
-export([start/0, is_sampled/0]).

-define(PERIOD_MS, 300).
-define(MIN_ON_MS, 3).
-define(NS_PER_SWITCH, 300).
%% Of the time that the schedulers work, or of one core if that is more.
-define(ALLOWED_SHARE, 0.003).

%% Switches and collections, the time, and in the VM's own unit the time and the schedulers' work.
-type reading() :: {integer(), integer(), integer(), integer()}.

%% Returns once accounting is on. Ends on `stop'.
-spec start() -> pid().
start() ->
    gctop_process:start(fun run/1, [{priority, high}]).

-spec is_sampled() -> boolean().
is_sampled() ->
    gctop_state:get(accounting_sampled, false).

%% The VM counts the users of scheduler_wall_time, but not those of microstate accounting.
-spec run(fun(() -> term())) -> term().
run(Ready) ->
    process_flag(trap_exit, true),
    _ = erlang:system_flag(scheduler_wall_time, true),
    try
        period(Ready, ?PERIOD_MS div 10, read())
    after
        gctop_state:put(accounting_sampled, false),
        erlang:system_flag(scheduler_wall_time, false)
    end.

%% If it is found on, it is the user's, and stays on.
-spec period(fun(() -> term()), integer(), reading()) -> term().
period(Ready, OnMs, Earlier) ->
    WasOn = erlang:system_flag(microstate_accounting, true),
    Ready(),
    case WasOn of
        true -> gctop_state:put(accounting_sampled, false), wait(infinity);
        false -> stay_on(OnMs, Earlier)
    end.

-spec stay_on(integer(), reading()) -> term().
stay_on(OnMs, Earlier) ->
    Continue = wait(OnMs),
    Reading = read(),
    Next = on_ms(Earlier, Reading),
    gctop_state:put(accounting_sampled, Next < ?PERIOD_MS),
    case Continue andalso Next =:= ?PERIOD_MS of
        true ->
            stay_on(Next, Reading);
        false ->
            _ = erlang:system_flag(microstate_accounting, false),
            %% Uneven, so as not to fall into step with a timer of the application's.
            OffMs = (?PERIOD_MS - Next) div 2 + erlang:phash2(make_ref(), ?PERIOD_MS - Next + 1),
            Continue andalso wait(OffMs) andalso period(fun() -> ok end, Next, Reading)
    end.

%% False if it is time to stop.
-spec wait(timeout()) -> boolean().
wait(Ms) ->
    receive
        stop -> false;
        {'EXIT', _, _} -> false
    after Ms -> true
    end.

-spec read() -> reading().
read() ->
    {Switches, _} = erlang:statistics(context_switches),
    {Collections, _, _} = erlang:statistics(garbage_collection),
    Times = erlang:statistics(scheduler_wall_time),
    {Switches + Collections, gctop_units:now_ns(), lists:max([Total || {_, _, Total} <- Times]),
     lists:sum([Active || {_, Active, _} <- Times])}.

-spec on_ms(reading(), reading()) -> pos_integer().
on_ms({Switches0, Ns0, Total0, Active0}, {Switches, Ns, Total, Active}) ->
    Cores = max(1, (Active - Active0) / max(1, Total - Total0)),
    Duty = ?ALLOWED_SHARE * Cores * (Ns - Ns0) / max(1, (Switches - Switches0) * ?NS_PER_SWITCH),
    max(?MIN_ON_MS, min(?PERIOD_MS, round(Duty * ?PERIOD_MS))).
