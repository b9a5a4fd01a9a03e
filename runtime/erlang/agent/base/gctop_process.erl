%% Starts the agent's processes. They are known as its own, end with the process that started
%% them, and fail without a line in the node's log.
-module(gctop_process).
-export([create/0, spawn/2, start/2, stop/1, own/0, is_own/1, prune/0, usage/0]).
-compile({no_auto_import, [spawn/2]}).

%% The caller is the first of them.
-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    true = ets:insert(?MODULE, {self()}),
    gctop_state:put(exited_reductions, 0),
    gctop_state:put(exits, 0).

%% Linked. The VM logs a process that raises an error, but not one that exits.
-spec spawn(fun(() -> term()), [term()]) -> pid().
spawn(Body, Options) ->
    Quiet = fun() ->
                try
                    ets:insert(?MODULE, {self()}),
                    Body()
                catch
                    Class:Reason:Stack when Class =/= exit -> exit({Reason, Stack})
                after
                    catch count_exit()
                end
            end,
    %% A node-wide max_heap_size is meant for the application's processes. Joined by a call, which
    %% keeps dialyzer from refusing {scheduler, N}, an option that the spec leaves out.
    Pid = spawn_opt(Quiet, lists:append([[link, {max_heap_size, 0}], Options])),
    true = ets:insert(?MODULE, {Pid}),
    Pid.

-spec count_exit() -> ok.
count_exit() ->
    {reductions, Reductions} = process_info(self(), reductions),
    gctop_state:raise(exited_reductions, 0, Reductions),
    gctop_state:raise(exits, 0, 1).

%% Of the agent's processes but the caller: how many are alive, the reductions of the living and
%% the dead, and how many have ended.
-spec usage() -> {integer(), integer(), integer()}.
usage() ->
    Alive = [Ran || Pid <- own(), Pid =/= self(), {_, Ran} <- [process_info(Pid, reductions)]],
    {length(Alive), lists:sum(Alive) + gctop_state:get(exited_reductions, 0),
     gctop_state:get(exits, 0)}.

%% For a probe: returns once the body has called its argument, or has ended.
-spec start(fun((fun(() -> term())) -> term()), [term()]) -> pid().
start(Body, Options) ->
    Caller = self(),
    Tag = make_ref(),
    Pid = spawn(fun() -> Body(fun() -> Caller ! Tag end) end, Options),
    Monitor = monitor(process, Pid),
    receive
        Tag -> demonitor(Monitor, [flush]), Pid;
        {'DOWN', Monitor, _, _, _} -> Pid
    end.

%% Sends it `stop', and waits until it has cleaned up and ended.
-spec stop(pid()) -> ok.
stop(Pid) ->
    Monitor = monitor(process, Pid),
    Pid ! stop,
    receive {'DOWN', Monitor, _, _, _} -> ok end.

-spec own() -> [pid()].
own() ->
    [Pid || {Pid} <- ets:tab2list(?MODULE)].

-spec is_own(pid()) -> boolean().
is_own(Pid) ->
    ets:member(?MODULE, Pid).

%% The dead are forgotten on the second call, since their last trace events may be on the way.
-spec prune() -> ok.
prune() ->
    lists:foreach(fun(Pid) -> ets:delete(?MODULE, Pid) end, gctop_state:get(?MODULE, [])),
    gctop_state:put(?MODULE, [Pid || Pid <- own(), not is_process_alive(Pid)]).
