%% The agent's root process. It owns the tables, the sockets and the probes, and takes them all
%% away again, however a monitor or the agent itself ends.
-module(gctop_root).
-export([start/2]).

%% An injected agent leaves with its last monitor; a resident one came with `gctop run'.
-type mode() :: resident | injected.

-define(MAX_MONITORS, 64).
-define(TICK_MS, 500).
-define(FIRST_MONITOR_MS, 10000).
-define(NEXT_MONITOR_MS, 1000).
-define(FINAL_MS, 1000).

-record(root, {mode :: mode(),
                 listener = none :: none | gctop_listener:listener(),
                 monitors = #{} :: #{pid() => {socket:socket(), gctop_poll:demand()}},
                 exit_ms = 0 :: integer()}).

%% Returns once the socket is served, also by an agent that was there already.
-spec start(mode(), [string()]) -> ok | {error, busy | binary()}.
start(Mode, Environment) ->
    Root = case whereis(?MODULE) of
                 undefined -> spawn_opt(fun() -> run(Mode) end,
                                        [{priority, high}, {max_heap_size, 0}]);
                 Pid -> Pid
             end,
    gctop_root_client:call(Root, {serve, Environment}).

%% Of two root processes that start at once, the second fails to register.
-spec run(mode()) -> ok.
run(Mode) ->
    try register(?MODULE, self()) of
        true -> try init(Mode) catch _:_ -> ok after clean_up(Mode) end
    catch
        error:badarg -> ok
    end.

-spec init(mode()) -> ok.
init(Mode) ->
    process_flag(trap_exit, true),
    %% Not an application's master, which kills its group as it stops, nor a remote shell.
    group_leader(whereis(init), self()),
    gctop_state:create(),
    gctop_process:create(),
    gctop_hello:create(),
    gctop_probes:create(),
    gctop_exit:install(),
    self() ! tick,
    loop(#root{mode = Mode, exit_ms = now_ms() + ?FIRST_MONITOR_MS}).

-spec clean_up(mode()) -> ok.
clean_up(Mode) ->
    _ = catch gctop_probes:switch(absent),
    _ = catch gctop_exit:remove(),
    _ = catch gctop_listener:close(gctop_state:get(listener, none)),
    _ = catch [exit(Pid, kill) || Pid <- gctop_process:own(), Pid =/= self()],
    case Mode of
        injected -> gctop_code:unload();
        resident -> ok
    end.

-spec loop(#root{}) -> ok.
loop(Root) ->
    receive
        {call, Alias, Request} ->
            {Reply, Next} = handle(Request, Root),
            Alias ! {Alias, Reply},
            loop(Next);
        {accepted, Socket, Trusted} ->
            loop(add_monitor(Socket, Trusted, passive, Root));
        {'EXIT', Pid, _} ->
            loop(remove_monitor(Pid, Root));
        load_library ->
            gctop_code:load_library(),
            loop(Root);
        tick ->
            should_exit(Root) orelse loop(tick(Root)),
            ok;
        _ ->
            loop(Root)
    end.

-spec handle(term(), #root{}) -> {term(), #root{}}.
handle({serve, Environment}, #root{mode = Mode} = Root) ->
    %% After the reply, so that a booting node does not wait for it.
    self() ! load_library,
    Options = gctop_options:set(Environment),
    {Bound, Next} = bind(Root),
    Reply = case Options of ok -> Bound; _ -> Options end,
    WaitMs = case Reply of ok -> ?FIRST_MONITOR_MS; _ -> 0 end,
    Waiting = Next#root{exit_ms = now_ms() + WaitMs},
    IsLaunch = Mode =:= resident andalso not gctop_state:get(launched, false),
    gctop_state:put(launched, true),
    {Reply, case IsLaunch of true -> dial(Waiting); false -> Waiting end};
handle({demand, Pid, Demand}, #root{monitors = Monitors} = Root) ->
    #{Pid := {Socket, _}} = Monitors,
    {ok, update_probes(Root#root{monitors = Monitors#{Pid := {Socket, Demand}}})};
handle(finish, #root{monitors = Monitors} = Root) ->
    gctop_state:put(finishing, true),
    Deadline = now_ms() + ?FINAL_MS,
    lists:foreach(fun gctop_connection:finish/1, maps:keys(Monitors)),
    _ = [receive {'EXIT', Pid, _} -> socket:close(Socket)
         after max(0, Deadline - now_ms()) -> ok
         end || {Pid, {Socket, _}} <- maps:to_list(Monitors)],
    {ok, unbind(Root)}.

-spec dial(#root{}) -> #root{}.
dial(Root) ->
    Path = os:getenv("GCTOP_MONITOR", ""),
    case Path =/= "" andalso gctop_listener:dial(Path) of
        {ok, Socket, Trusted} ->
            gctop_exit:await_elixir(),
            Demand = case os:getenv("GCTOP_DEEP") of "1" -> deep; _ -> watching end,
            add_monitor(Socket, Trusted, Demand, Root);
        _ ->
            Root
    end.

-spec add_monitor(socket:socket(), boolean(), gctop_poll:demand(), #root{}) -> #root{}.
add_monitor(Socket, false, _, Root) ->
    refuse(Socket, <<"this node answers only its own user and root">>, Root);
add_monitor(Socket, true, _, #root{monitors = Monitors} = Root)
  when map_size(Monitors) >= ?MAX_MONITORS ->
    refuse(Socket, <<"too many monitors are connected to this node">>, Root);
add_monitor(Socket, true, Demand, #root{monitors = Monitors} = Root) ->
    try
        gctop_probes:switch(gctop_probes:greatest([Demand | demands(Root)])),
        Pid = gctop_connection:start(Socket, Demand),
        update_probes(Root#root{monitors = Monitors#{Pid => {Socket, Demand}}})
    catch
        error:system_limit -> refuse(Socket, <<"the node's process table is full">>, Root)
    end.

-spec refuse(socket:socket(), binary(), #root{}) -> #root{}.
refuse(Socket, Why, Root) ->
    gctop_connection:refuse(Socket, Why),
    _ = socket:close(Socket),
    Root.

-spec remove_monitor(pid(), #root{}) -> #root{}.
remove_monitor(Pid, #root{monitors = Monitors} = Root) ->
    case maps:take(Pid, Monitors) of
        {{Socket, _}, Others} ->
            _ = socket:close(Socket),
            update_probes(Root#root{monitors = Others, exit_ms = now_ms() + ?NEXT_MONITOR_MS});
        error ->
            Root
    end.

-spec update_probes(#root{}) -> #root{}.
update_probes(#root{monitors = Monitors} = Root) ->
    gctop_state:put(monitors, map_size(Monitors)),
    try
        gctop_probes:switch(gctop_probes:greatest(demands(Root)))
    catch
        error:system_limit -> ok
    end,
    Root.

-spec demands(#root{}) -> [gctop_poll:demand()].
demands(#root{monitors = Monitors}) ->
    [Demand || {_, Demand} <- maps:values(Monitors)].

-spec should_exit(#root{}) -> boolean().
should_exit(#root{mode = Mode, monitors = Monitors, exit_ms = Leave}) ->
    Mode =/= resident andalso Monitors =:= #{} andalso now_ms() >= Leave.

%% What fails for want of processes or descriptors is tried again at the next tick.
-spec tick(#root{}) -> #root{}.
tick(Root) ->
    _ = erlang:send_after(?TICK_MS, self(), tick),
    gctop_process:prune(),
    gctop_probes:prune(),
    _ = update_probes(Root),
    case gctop_state:get(finishing, false) of
        true -> Root;
        false -> element(2, bind(Root))
    end.

-spec bind(#root{}) -> {ok | {error, binary()}, #root{}}.
bind(#root{listener = none} = Root) ->
    case gctop_listener:open() of
        {ok, Listener} ->
            gctop_state:put(listener, Listener),
            {ok, Root#root{listener = Listener}};
        Error ->
            {Error, Root}
    end;
bind(#root{listener = Listener} = Root) ->
    case gctop_listener:is_bound(Listener) of
        true -> {ok, Root};
        false -> bind(unbind(Root))
    end.

-spec unbind(#root{}) -> #root{}.
unbind(#root{listener = none} = Root) ->
    Root;
unbind(#root{listener = Listener} = Root) ->
    gctop_listener:close(Listener),
    gctop_state:put(listener, none),
    Root#root{listener = none}.

-spec now_ms() -> integer().
now_ms() ->
    erlang:monotonic_time(millisecond).
