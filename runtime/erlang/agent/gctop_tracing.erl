%% Turns tracing of collections on and off, without touching the user's own tracing.
%%
%% From OTP 27 a session is private. Before it a process has one tracer: one that the user traces
%% is left alone, and the VM forgets our flags once the tracer has ended.
-module(gctop_tracing).
-export([has_sessions/0, open/0, set/3, close/1]).
-export_type([session/0]).

-opaque session() :: {session, term()} | shared.

-define(FLAGS, [garbage_collection, monotonic_timestamp]).

-spec has_sessions() -> boolean().
has_sessions() ->
    list_to_integer(erlang:system_info(otp_release)) >= 27.

%% The caller is the tracer.
-spec open() -> session().
open() ->
    case has_sessions() of
        true -> {session, trace(session_create, [gctop, self(), []])};
        false -> shared
    end.

%% `existing' stops all schedulers while it visits every process.
-spec set(session(), pid() | new | existing, boolean()) -> ok.
set(Session, Whom, On) ->
    try
        _ = case Session of
                {session, Private} -> trace(process, [Private, Whom, On, ?FLAGS]);
                shared -> is_free(Whom) andalso erlang:trace(Whom, On, ?FLAGS)
            end,
        ok
    catch
        error:badarg -> ok  % It has exited.
    end.

%% For `existing' the VM skips those that have a tracer; for one process it would log an error.
-spec is_free(pid() | new | existing) -> boolean().
is_free(existing) -> true;
is_free(Whom) -> lists:member(erlang:trace_info(Whom, tracer), [{tracer, []}, {tracer, self()}]).

-spec close(session()) -> ok.
close({session, Private}) -> _ = trace(session_destroy, [Private]), ok;
close(shared) -> set(shared, new, false).

%% By name, because the OTP that compiles and checks this may lack the module.
-spec trace(atom(), [term()]) -> term().
trace(Function, Arguments) ->
    erlang:apply(list_to_atom("trace"), Function, Arguments).
