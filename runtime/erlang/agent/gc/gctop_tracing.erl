%% Turns tracing of collections on and off, without touching the user's own tracing.
%%
%% It uses erlang:trace/3, with its one tracer a process, on every release. A private session
%% would be kinder, but OTP 27 to 29 crash when two sessions trace the collections of one process
%% (erlang/otp#11624). The one-tracer rule keeps the user's erlang:trace from causing that. Against
%% sessions there is a guard, which ends the tracer as soon as anyone creates one.
-module(gctop_tracing).
-export([start/1, set/2, has_sessions/0, has_other_session/0]).

-define(FLAGS, [garbage_collection, monotonic_timestamp]).

%% Starts the guard, and under it the tracer, which is to call its argument once it traces and to
%% end on the message `stop'. Returns the guard, which lives for as long as the tracer.
-spec start(fun((fun(() -> term())) -> pid())) -> pid().
start(SpawnTracer) ->
    gctop_process:start(fun(Ready) -> guard(fun() -> SpawnTracer(Ready) end) end,
                        [{priority, max}]).

-spec guard(fun(() -> pid())) -> term().
guard(SpawnTracer) ->
    process_flag(trap_exit, true),
    try
        watch_for_sessions(true, [{meta, self()}]),
        has_other_session() orelse watch(SpawnTracer())
    after
        watch_for_sessions(false, [meta])
    end.

%% The VM ignores the flags of a dead tracer, so killing it untraces every process at once.
-spec watch(pid()) -> true.
watch(Tracer) ->
    receive
        stop -> Tracer ! stop, watch(Tracer);
        _SessionOrExit -> exit(Tracer, kill)
    end.

-spec watch_for_sessions(boolean(), [meta | {meta, pid()}]) -> ok.
watch_for_sessions(On, Flags) ->
    _ = has_sessions() andalso code:ensure_loaded(trace) =:= {module, trace}
        andalso erlang:trace_pattern({trace, session_create, 3}, On, Flags),
    ok.

-spec has_sessions() -> boolean().
has_sessions() ->
    list_to_integer(erlang:system_info(otp_release)) >= 27.

%% Whether there is a session besides that of erlang:trace/3. Called by name, because the OTP that
%% compiles and checks this may lack the module.
-spec has_other_session() -> boolean().
has_other_session() ->
    has_sessions() andalso
        erlang:apply(list_to_atom("trace"), session_info, [all]) -- [{legacy, default}] =/= [].

%% With the caller as the tracer. `existing' stops all schedulers while it visits every process.
-spec set(pid() | new | existing, boolean()) -> ok.
set(Whom, On) ->
    try
        _ = is_free(Whom) andalso erlang:trace(Whom, On, ?FLAGS),
        ok
    catch
        error:badarg -> ok  % It has exited.
    end.

%% For `existing' the VM skips those that have a tracer; for one process it would log an error.
-spec is_free(pid() | new | existing) -> boolean().
is_free(existing) -> true;
is_free(Whom) -> lists:member(erlang:trace_info(Whom, tracer), [{tracer, []}, {tracer, self()}]).
