%% The gauges of the header and of the Memory pane, the most important first.
-module(gctop_gauges).
-export([read/2, rows/1]).

-type source() :: atom() | {Count :: atom(), Limit :: atom()}.

%% `Shares' has the percentages that gctop_node_stats measured.
-spec read(map(), [gctop_rank:row()]) -> map().
read(Shares, Allocators) ->
    lists:foldl(fun maps:merge/2, Shares, [memory(), counts(), carriers(Allocators)]).

%% From what read/2 gave, and from what the other samplers have published since.
-spec rows(map()) -> [gctop_rank:row()].
rows(Read) ->
    InTables = case {gctop_stores:binary_bytes(), Read} of
                   {Bytes, #{binary := All}} when is_integer(Bytes) -> min(Bytes, All);
                   _ -> undefined
               end,
    Values = Read#{ets_binaries => InTables, longest_mailbox => gctop_sweep:longest_mailbox()},
    [#{name => Name, label => Label, unit => Unit, help => Help, value => Value,
       limit => limit(Source), type => type(Source),
       pane => if Unit =:= bytes -> memory; true -> undefined end}
     || {Name, Label, Unit, Source, Help} <- table(),
        Value <- [value(Source, Values)], Value =/= undefined].

%% Not supported when an allocator is disabled, as with +Mea min.
-spec memory() -> map().
memory() ->
    try maps:from_list(erlang:memory()) catch error:notsup -> #{} end.

-spec counts() -> map().
counts() ->
    {Reductions, _} = erlang:statistics(reductions),
    #{run_queue => erlang:statistics(total_run_queue_lengths), reductions => Reductions,
      restarts => gctop_restarts:total()}.

-spec carriers([gctop_rank:row()]) -> map().
carriers(Allocators) ->
    gctop_rank:sums(Allocators, ['beam.carrier_bytes', 'beam.unused_bytes']).

-spec value(source(), map()) -> number() | undefined.
value({Count, _Limit}, _) -> erlang:system_info(Count);
value(Key, Values) -> maps:get(Key, Values, undefined).

-spec limit(source()) -> integer() | undefined.
limit({_Count, Limit}) -> erlang:system_info(Limit);
limit(_) -> undefined.

-spec type(source()) -> counter | undefined.
type(Source) when Source =:= reductions; Source =:= restarts -> counter;
type(_) -> undefined.

-spec table() -> [{atom(), atom(), atom(), source(), binary()}, ...].
table() ->
    [{'beam.scheduler_utilisation', sched, percent, utilisation,
      <<"How busy the online schedulers were, without their spinning.">>},
     {'beam.run_queue', runq, count, run_queue,
      <<"Processes and ports that are ready to run and wait for a scheduler.">>},
     {'beam.memory.total', mem, bytes, total, <<"All the memory that the VM has in use.">>},
     {'beam.memory.processes', procs, bytes, processes,
      <<"Memory of the processes: heaps, stacks and mailboxes.">>},
     {'beam.memory.binary', binary, bytes, binary,
      <<"Shared binaries, which lie outside the heaps and are freed by collections.">>},
     {'beam.memory.ets', ets, bytes, ets, <<"Memory of the ETS tables.">>},
     {'beam.processes', processes, count, {process_count, process_limit},
      <<"Processes alive, against the limit that +P sets.">>},
     {'beam.longest_mailbox', 'max msgq', count, longest_mailbox,
      <<"The most messages that wait for one process.">>},
     {'beam.reductions', reds, count, reductions,
      <<"Reductions of all processes, the VM's unit of work.">>},
     {'beam.memory.code', code, bytes, code, <<"Memory of the loaded code.">>},
     {'beam.memory.atom', atom, bytes, atom, <<"Memory of the atom table.">>},
     {'beam.memory.system', system, bytes, system,
      <<"All memory but the processes', with binaries, ETS, code and atoms.">>},
     {'beam.dirty_cpu_utilisation', dirty, percent, dirty_utilisation,
      <<"How busy the dirty CPU schedulers were; large collections run there.">>},
     {'beam.trace_coverage', traced, percent, coverage,
      <<"The share of the node's latest collections that tracing saw.">>},
     {'beam.atoms', atoms, count, {atom_count, atom_limit},
      <<"Atoms, which are never freed, against the limit that +t sets.">>},
     {'beam.ports', ports, count, {port_count, port_limit},
      <<"Open ports, against the limit that +Q sets.">>},
     {'beam.restarts', restarts, count, restarts,
      <<"Processes that were restarted while watched.">>},
     {'beam.memory.ets_binaries', 'ets binaries', bytes, ets_binaries,
      <<"The part of the shared binaries that ETS tables hold.">>},
     {'beam.memory.carriers', carriers, bytes, 'beam.carrier_bytes',
      <<"What the VM's allocators have taken from the system.">>},
     {'beam.memory.unused', unused, bytes, 'beam.unused_bytes',
      <<"The part of the allocators' carriers that is not in use.">>}].
