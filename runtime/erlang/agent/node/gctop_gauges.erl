%% The gauges of the header, the most telling first.
-module(gctop_gauges).
-export([read/1]).

%% `Shares' has the percentages that gctop_node_stats measured.
-spec read(map()) -> [gctop_rank:row()].
read(Shares) ->
    %% Not supported when an allocator is disabled, as with +Mea min.
    Memory = try maps:from_list(erlang:memory()) catch error:notsup -> #{} end,
    Values = maps:merge(Shares, Memory#{run_queue => erlang:statistics(total_run_queue_lengths)}),
    [#{name => Name, label => Label, unit => Unit, help => Help, value => Value,
       limit => limit(Source)}
     || {Name, Label, Unit, Source, Help} <- table(),
        Value <- [value(Source, Values)], Value =/= undefined].

-spec value(atom() | {atom(), atom()}, map()) -> number() | undefined.
value({Count, _Limit}, _) -> erlang:system_info(Count);
value(Key, Values) -> maps:get(Key, Values, undefined).

-spec limit(atom() | {atom(), atom()}) -> integer() | undefined.
limit({_Count, Limit}) -> erlang:system_info(Limit);
limit(_) -> undefined.

-spec table() -> [{atom(), atom(), atom(), atom() | {atom(), atom()}, binary()}, ...].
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
      <<"Open ports, against the limit that +Q sets.">>}].
