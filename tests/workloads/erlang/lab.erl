%% A node for the tests to drive. It evaluates each line of its input and prints "= RESULT".
-module(lab).
-export([main/0, named/2, crowd/1, fat/1, old_fat/1, backlog/2, spinner/1, traces/0, init/1]).
-export([garbage/1, sync/1, idle/0]).

main() ->
    io:format("ready~n"),
    serve([]).

serve(Bindings) ->
    case io:get_line("") of
        eof ->
            halt(0);
        Line ->
            {ok, Tokens, _} = erl_scan:string(Line ++ "."),
            {ok, Expressions} = erl_parse:parse_exprs(Tokens),
            {value, Value, Next} = erl_eval:exprs(Expressions, Bindings),
            io:format("= ~0p~n", [Value]),
            serve(Next)
    end.

%% Runs the fun in a new process, which then idles with what it returned.
named(Name, Fun) ->
    Caller = self(),
    Pid = spawn(fun() -> Kept = Fun(), Caller ! {self(), started}, hold(Kept) end),
    register(Name, Pid),
    receive {Pid, started} -> Pid end.

hold(Kept) ->
    receive
        {sync, From} -> From ! synced, hold(Kept);
        {run, Fun} -> hold({Fun(), Kept})
    end.

sync(Pid) ->
    Pid ! {sync, self()},
    receive synced -> ok end.

idle() ->
    receive stop -> ok end.

crowd(0) -> ok;
crowd(Count) -> spawn(?MODULE, idle, []), crowd(Count - 1).

fat(Name) ->
    named(Name, fun() -> lists:seq(1, 400000) end).

%% Larger than fat/1, with all its data in the old heap, and a young heap that is smaller.
old_fat(Name) ->
    Pid = named(Name, fun() -> lists:seq(1, 1500000) end),
    _ = [garbage_collect(Pid, [{type, Type}]) || Type <- [major, minor, minor, minor]],
    Pid.

backlog(Name, Count) ->
    Pid = spawn(?MODULE, idle, []),
    register(Name, Pid),
    _ = [Pid ! N || N <- lists:seq(1, Count)],
    Pid.

%% Makes garbage for ever, in bursts.
spinner(Name) ->
    Pid = spawn(fun Spin() -> garbage(2000), timer:sleep(1), Spin() end),
    register(Name, Pid),
    Pid.

garbage(0) -> ok;
garbage(Count) -> put(garbage, {Count, Count, Count}), garbage(Count - 1).

%% For proc_lib to start.
init(Kept) ->
    hold(Kept).

%% Everything that the agent could have left behind, and must not.
traces() ->
    Accounts = fun() -> lists:sort(erlang:statistics(microstate_accounting)) end,
    Accounting = Accounts() =/= Accounts(),
    Sessions = case list_to_integer(erlang:system_info(otp_release)) >= 27 of
                   true -> apply(list_to_atom("trace"), session_info, [all]);
                   false -> []
               end,
    #{processes => length(processes()), ports => length(erlang:ports()),
      tables => length(ets:all()),
      names => lists:sort(registered()), accounting => Accounting, sessions => Sessions,
      wall_time => erlang:statistics(scheduler_wall_time), monitor => erlang:system_monitor(),
      new => erlang:trace_info(new, flags), nodes => nodes(connected),
      traced => [P || P <- processes(), {flags, [_ | _]} <- [erlang:trace_info(P, flags)]],
      handlers => gen_event:which_handlers(erl_signal_server),
      descriptors => length(element(2, file:list_dir("/proc/self/fd")))}.
