%% Switches on the probes that the monitors ask for, and restores what it changed. It runs in the
%% root process, and notes what is on in gctop_state, so that it can be undone after any failure.
-module(gctop_probes).
-export([create/0, prune/0, greatest/1, switch/1, deep/0]).

-type demand() :: gctop_poll:demand().
-type probe() :: accounting | tracer | lock_mask | restarts | {sampler, module()}.

-spec create() -> ok.
create() ->
    lists:foreach(fun(Module) -> ok = Module:create() end,
                  [gctop_wakeups, gctop_readers, gctop_names, gctop_registries, gctop_kinds,
                   gctop_process_table, gctop_process_rows, gctop_process_detail, gctop_collections,
                   gctop_restarts]).

%% Frees what is no longer used.
-spec prune() -> ok.
prune() ->
    gctop_readers:prune(),
    gctop_process_rows:prune(),
    gctop_process_detail:prune().

-spec greatest([demand()]) -> demand().
greatest(Demands) ->
    hd([Demand || Demand <- [deep, watching, passive], lists:member(Demand, Demands)] ++ [absent]).

-spec switch(demand()) -> ok.
switch(Demand) ->
    Connected = Demand =/= absent,
    Watched = Demand =:= watching orelse Demand =:= deep,
    gctop_state:put(demand, Demand),
    set(accounting, Watched),
    set(restarts, Watched),
    set(tracer, Demand =:= deep andalso gctop_options:get(trace_rate) > 0
                andalso not gctop_tracing:has_other_session()),
    set(lock_mask, Demand =:= deep andalso needs_lock_mask()),
    set({sampler, gctop_sweep}, Connected),
    %% These hold totals that must never fall, and cost nothing between polls: they stay.
    _ = [set({sampler, Module}, true)
         || Connected, Module <- [gctop_node_stats, gctop_lock_totals, gctop_stores, gctop_waits,
                                  gctop_registries, gctop_own_tables, gctop_atoms]],
    ok.

-spec needs_lock_mask() -> boolean().
needs_lock_mask() ->
    gctop_state:is_on(lock_mask) orelse gctop_lcnt:is_too_large().

-spec set(probe(), boolean()) -> ok.
set(Probe, Wanted) ->
    case {gctop_state:is_on(Probe), Wanted} of
        {false, true} ->
            gctop_state:put({probe, Probe}, {on, start(Probe)});
        {true, false} ->
            {on, Handle} = gctop_state:get({probe, Probe}, off),
            gctop_state:put({probe, Probe}, off),
            stop(Probe, Handle);
        _ ->
            ok
    end.

-spec start(probe()) -> term().
start(accounting) -> gctop_accounting:start();
start(tracer) -> gctop_tracer:start();
start(restarts) -> {added, gctop_restarts:start()};
start(lock_mask) -> gctop_lcnt:narrow_mask();
start({sampler, Module}) -> gctop_sampler:start(Module).

-spec stop(probe(), term()) -> ok.
stop(Probe, Pid) when Probe =:= accounting; Probe =:= tracer -> gctop_process:stop(Pid);
stop(restarts, _) -> _ = gctop_restarts:stop(), ok;
stop(lock_mask, Removed) -> gctop_lcnt:restore_mask(Removed);
stop({sampler, gctop_sweep}, Pid) ->
    Monitor = monitor(process, Pid),
    exit(Pid, kill),
    receive {'DOWN', Monitor, _, _, _} -> gctop_sweep:clear() end.

%% The snapshot's `deep': what that demand adds on this node, if anything.
-spec deep() -> gctop_json:object() | undefined.
deep() ->
    Locks = needs_lock_mask(),
    Tracing = gctop_options:get(trace_rate) > 0,
    Offers = [{<<"collections by process and by reason">>, tracing_cost()} || Tracing]
        ++ [{<<"lock counts">>,
             <<"stops counting process locks meanwhile, which resets their counts in the VM">>}
            || Locks],
    case lists:unzip(Offers) of
        {[], []} ->
            undefined;
        {Adds, Costs} ->
            #{on => gctop_state:get(demand, absent) =:= deep,
              adds => iolist_to_binary(lists:join("; ", Adds)),
              cost => iolist_to_binary(lists:join("; ", Costs)),
              %% A crash outlasts the monitor too, and so is confirmed first.
              permanent => Locks orelse Tracing andalso gctop_tracing:has_sessions()}
    end.

-spec tracing_cost() -> binary().
tracing_cost() ->
    case gctop_tracing:has_sessions() of
        false -> <<"your own erlang:trace fails meanwhile">>;
        true -> <<"your own erlang:trace fails meanwhile, and a new trace session on "
                  "garbage_collection may crash this OTP">>
    end.
