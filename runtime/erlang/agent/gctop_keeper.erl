%% The agent's root process. It owns the tables, the sockets and the probes, and takes them all
%% away again, however a monitor or the agent itself ends.
-module(gctop_keeper).
-export([start/2, demand/1, finish/0]).

%% An injected agent leaves with its last monitor; a resident one came with `gctop run'.
-type mode() :: resident | {injected, [module()]}.

-define(MAX_MONITORS, 64).
-define(TICK_MS, 500).
-define(FIRST_MONITOR_MS, 10000).
-define(NEXT_MONITOR_MS, 1000).
-define(FINAL_MS, 1000).
%% What the agent calls that a node may not have loaded. Left until the node is out of descriptors,
%% loading would fail, and the code server would log an error for each folder on its path.
-define(LIBRARY, [binary, erl_posix_msg, erts_debug, filelib, io_lib, io_lib_format, io_lib_pretty,
                  maps, math, proplists, queue, string, timer, trace, unicode, unicode_util]).

-record(keeper, {mode :: mode(),
                 listener = none :: none | gctop_listener:listener(),
                 monitors = #{} :: #{pid() => {socket:socket(), gctop_probes:demand()}},
                 leave_ms = 0 :: integer()}).

%% Returns once the socket is served, also by an agent that was there already.
-spec start(mode(), [string()]) -> ok | {error, busy | binary()}.
start(Mode, Environment) ->
    Keeper = case whereis(?MODULE) of
                 undefined -> spawn_opt(fun() -> run(Mode) end,
                                        [{priority, high}, {max_heap_size, 0}]);
                 Pid -> Pid
             end,
    call(Keeper, {serve, Environment}).

%% Returns once the probes are as the calling connection, and all the others, need them.
-spec demand(gctop_probes:demand()) -> ok | {error, busy}.
demand(Demand) ->
    call(?MODULE, {demand, self(), Demand}).

%% The node is about to exit: returns once the final snapshots are out, or after a second.
-spec finish() -> ok | {error, busy}.
finish() ->
    call(?MODULE, finish).

-spec call(term(), term()) -> term().
call(Keeper, Request) ->
    Alias = monitor(process, Keeper, [{alias, reply_demonitor}]),
    _ = catch Keeper ! {call, Alias, Request},
    receive
        {Alias, Reply} -> Reply;
        {'DOWN', Alias, _, _, _} -> {error, busy}
    end.

%% Of two keepers that start at once, the second fails to register.
-spec run(mode()) -> ok.
run(Mode) ->
    try register(?MODULE, self()) of
        true -> try live(Mode) catch _:_ -> ok after leave(Mode) end
    catch
        error:badarg -> ok
    end.

-spec live(mode()) -> ok.
live(Mode) ->
    process_flag(trap_exit, true),
    %% Not an application's master, which kills its group as it stops, nor a remote shell.
    group_leader(whereis(init), self()),
    gctop_board:create(),
    gctop_process:create(),
    gctop_hello:create(),
    gctop_probes:create(),
    gctop_exit:install(),
    self() ! tick,
    loop(#keeper{mode = Mode, leave_ms = now_ms() + ?FIRST_MONITOR_MS}).

-spec leave(mode()) -> ok.
leave(Mode) ->
    _ = catch gctop_probes:switch(absent),
    _ = catch gctop_exit:remove(),
    _ = catch gctop_listener:close(gctop_board:get(listener, none)),
    _ = catch [exit(Pid, kill) || Pid <- gctop_process:own(), Pid =/= self()],
    case Mode of
        {injected, Modules} -> gctop_agent:unload(Modules);
        resident -> ok
    end.

-spec loop(#keeper{}) -> ok.
loop(Keeper) ->
    receive
        {call, Alias, Request} ->
            {Reply, Next} = handle(Request, Keeper),
            Alias ! {Alias, Reply},
            loop(Next);
        {accepted, Socket, Trusted} ->
            loop(admit(Socket, Trusted, passive, Keeper));
        {'EXIT', Pid, _} ->
            loop(release(Pid, Keeper));
        load_library ->
            _ = code:ensure_modules_loaded(?LIBRARY),
            loop(Keeper);
        tick ->
            is_unwanted(Keeper) orelse loop(tick(Keeper)),
            ok;
        _ ->
            loop(Keeper)
    end.

-spec handle(term(), #keeper{}) -> {term(), #keeper{}}.
handle({serve, Environment}, #keeper{mode = Mode} = Keeper) ->
    %% After the reply, so that a booting node does not wait for it.
    self() ! load_library,
    Options = gctop_options:set(Environment),
    {Bound, Next} = bind(Keeper),
    Reply = case Options of ok -> Bound; _ -> Options end,
    Patience = case Reply of ok -> ?FIRST_MONITOR_MS; _ -> 0 end,
    Waiting = Next#keeper{leave_ms = now_ms() + Patience},
    IsLaunch = Mode =:= resident andalso not gctop_board:get(launched, false),
    gctop_board:put(launched, true),
    {Reply, case IsLaunch of true -> dial(Waiting); false -> Waiting end};
handle({demand, Pid, Demand}, #keeper{monitors = Monitors} = Keeper) ->
    #{Pid := {Socket, _}} = Monitors,
    {ok, adjust(Keeper#keeper{monitors = Monitors#{Pid := {Socket, Demand}}})};
handle(finish, #keeper{monitors = Monitors} = Keeper) ->
    gctop_board:put(finishing, true),
    Deadline = now_ms() + ?FINAL_MS,
    lists:foreach(fun gctop_connection:finish/1, maps:keys(Monitors)),
    _ = [receive {'EXIT', Pid, _} -> socket:close(Socket)
         after max(0, Deadline - now_ms()) -> ok
         end || {Pid, {Socket, _}} <- maps:to_list(Monitors)],
    {ok, unbind(Keeper)}.

-spec dial(#keeper{}) -> #keeper{}.
dial(Keeper) ->
    Path = os:getenv("GCTOP_MONITOR", ""),
    case Path =/= "" andalso gctop_listener:dial(Path) of
        {ok, Socket, Trusted} ->
            gctop_exit:await_elixir(),
            Demand = case os:getenv("GCTOP_DEEP") of "1" -> deep; _ -> watching end,
            admit(Socket, Trusted, Demand, Keeper);
        _ ->
            Keeper
    end.

-spec admit(socket:socket(), boolean(), gctop_probes:demand(), #keeper{}) -> #keeper{}.
admit(Socket, false, _, Keeper) ->
    turn_away(Socket, <<"this node answers only its own user and root">>, Keeper);
admit(Socket, true, _, #keeper{monitors = Monitors} = Keeper)
  when map_size(Monitors) >= ?MAX_MONITORS ->
    turn_away(Socket, <<"too many monitors are connected to this node">>, Keeper);
admit(Socket, true, Demand, #keeper{monitors = Monitors} = Keeper) ->
    try
        gctop_probes:switch(gctop_probes:greatest([Demand | demands(Keeper)])),
        Pid = gctop_connection:start(Socket, Demand),
        adjust(Keeper#keeper{monitors = Monitors#{Pid => {Socket, Demand}}})
    catch
        error:system_limit -> turn_away(Socket, <<"the node's process table is full">>, Keeper)
    end.

-spec turn_away(socket:socket(), binary(), #keeper{}) -> #keeper{}.
turn_away(Socket, Why, Keeper) ->
    gctop_connection:refuse(Socket, Why),
    _ = socket:close(Socket),
    Keeper.

-spec release(pid(), #keeper{}) -> #keeper{}.
release(Pid, #keeper{monitors = Monitors} = Keeper) ->
    case maps:take(Pid, Monitors) of
        {{Socket, _}, Others} ->
            _ = socket:close(Socket),
            adjust(Keeper#keeper{monitors = Others, leave_ms = now_ms() + ?NEXT_MONITOR_MS});
        error ->
            Keeper
    end.

-spec adjust(#keeper{}) -> #keeper{}.
adjust(#keeper{monitors = Monitors} = Keeper) ->
    gctop_board:put(monitors, map_size(Monitors)),
    try
        gctop_probes:switch(gctop_probes:greatest(demands(Keeper)))
    catch
        error:system_limit -> ok
    end,
    Keeper.

-spec demands(#keeper{}) -> [gctop_probes:demand()].
demands(#keeper{monitors = Monitors}) ->
    [Demand || {_, Demand} <- maps:values(Monitors)].

-spec is_unwanted(#keeper{}) -> boolean().
is_unwanted(#keeper{mode = Mode, monitors = Monitors, leave_ms = Leave}) ->
    Mode =/= resident andalso Monitors =:= #{} andalso now_ms() >= Leave.

%% What fails for want of processes or descriptors is tried again at the next tick.
-spec tick(#keeper{}) -> #keeper{}.
tick(Keeper) ->
    _ = erlang:send_after(?TICK_MS, self(), tick),
    gctop_process:prune(),
    gctop_inspect:prune(),
    _ = adjust(Keeper),
    case gctop_board:get(finishing, false) of
        true -> Keeper;
        false -> element(2, bind(Keeper))
    end.

-spec bind(#keeper{}) -> {ok | {error, binary()}, #keeper{}}.
bind(#keeper{listener = none} = Keeper) ->
    case gctop_listener:open() of
        {ok, Listener} ->
            gctop_board:put(listener, Listener),
            {ok, Keeper#keeper{listener = Listener}};
        Error ->
            {Error, Keeper}
    end;
bind(#keeper{listener = Listener} = Keeper) ->
    case gctop_listener:is_bound(Listener) of
        true -> {ok, Keeper};
        false -> bind(unbind(Keeper))
    end.

-spec unbind(#keeper{}) -> #keeper{}.
unbind(#keeper{listener = none} = Keeper) ->
    Keeper;
unbind(#keeper{listener = Listener} = Keeper) ->
    gctop_listener:close(Listener),
    gctop_board:put(listener, none),
    Keeper#keeper{listener = none}.

-spec now_ms() -> integer().
now_ms() ->
    erlang:monotonic_time(millisecond).
