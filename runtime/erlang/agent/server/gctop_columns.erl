%% The tables and the columns that only the BEAM has, and those of the node's applications.
-module(gctop_columns).
-export([tables/1, columns/1]).

%% Key, label, unit, type, priority and help.
-type column() :: {atom(), atom(), atom(), gauge | counter, 1..9, binary()}.

%% The protocol's limit.
-define(MAX_COLUMNS, 64).

-spec tables([map()]) -> [gctop_json:object()].
tables(Declared) ->
    [#{name => beam_backlogs, title => <<"Long mailboxes">>, pane => heaps},
     #{name => beam_restarts, title => <<"Restarts">>, pane => threads},
     #{name => beam_allocators, title => <<"Allocators">>, pane => memory},
     #{name => beam_atom_makers, title => <<"Code that makes atoms">>, pane => memory}]
        ++ [texts([name, title, pane], Table) || Table <- Declared].

-spec columns([map()]) -> [gctop_json:object()].
columns(Declared) ->
    Built = [#{table => Table, key => Key, label => Label, unit => Unit, type => Type,
               priority => Priority, help => Help}
             || Table <- [heaps, locks, threads, stores, beam_backlogs, beam_restarts,
                          beam_allocators, beam_atom_makers],
                {Key, Label, Unit, Type, Priority, Help} <- of_table(Table)],
    Own = [(texts([key, label, unit, type, help], Column))#{
             table => Name,
             priority => hd([N || #{priority := N} <- [Column], is_integer(N)] ++ [undefined])}
           || #{name := Name, columns := Columns} <- Declared, Column <- Columns],
    lists:sublist(Built ++ Own, ?MAX_COLUMNS).

-spec texts([atom()], map()) -> gctop_json:object().
texts(Keys, Map) ->
    maps:map(fun(_, Value) -> gctop_text:prose(Value) end, maps:with(Keys, Map)).

-spec of_table(atom()) -> [column(), ...].
of_table(heaps) ->
    [{'beam.mailbox', 'MSGQ', count, gauge, 1, <<"Messages waiting in its mailbox.">>},
     {'beam.reductions', 'REDS', count, counter, 2,
      <<"Reductions, the VM's unit of work; about one for each function call.">>},
     {'beam.function', 'FUNCTION', text, gauge, 4, <<"The function that it is in.">>},
     {'beam.vheap_bytes', 'BINARIES', bytes, gauge, 3,
      <<"Its binary vheap: the shared binaries that it refers to, which others may too.">>},
     {'beam.memory_bytes', 'MEMORY', bytes, gauge, 5,
      <<"Heap, stack, mailbox and bookkeeping, without shared binaries.">>},
     {'beam.status', 'STATUS', text, gauge, 6,
      <<"Running, runnable, waiting, suspended or garbage_collecting.">>},
     {'beam.young_bytes', 'YOUNG', bytes, gauge, 7,
      <<"Its young heap, which includes the stack.">>},
     {'beam.stack_bytes', 'STACK', bytes, gauge, 7, <<"Its stack.">>},
     {'beam.minor_gcs', 'MINORS', count, gauge, 7,
      <<"Minor collections since its last major one, by the VM's count; needs no tracing.">>},
     {'beam.major_gcs', 'MAJORS', count, counter, 8,
      <<"How many of its traced collections were major; the others were minor.">>},
     {'beam.major_ns', 'MAJOR TIME', ns, counter, 9,
      <<"The part of its traced collection time that went to major ones.">>},
     {'beam.min_heap_size', 'MIN HEAP', count, gauge, 9, <<"Its min_heap_size, in words.">>},
     {'beam.application', 'APPLICATION', text, gauge, 8, <<"The application that it belongs to.">>},
     {'beam.parent', 'PARENT', text, gauge, 8,
      <<"Its parent's name or initial call; of a group, the commonest.">>},
     {'beam.initial_call', 'INITIAL CALL', text, gauge, 9,
      <<"The function that it started in; of a group, the commonest.">>},
     {'beam.aliases', 'ALSO NAMED', text, gauge, 9,
      <<"Its other names: a label, or a name in global or in a Registry.">>}];
of_table(locks) ->
    [{'beam.doing', 'DOING', text, gauge, 2,
      <<"Where a called server is, or the process that it waits for in the end.">>},
     {'beam.calls', 'CALLS', text, gauge, 5,
      <<"The chain of servers that a called server itself waits for.">>},
     {'beam.queued_ns', 'QUEUED', ns, counter, 8,
      <<"The time for which two or more callers waited for this server.">>},
     {'beam.hottest', 'HOTTEST', text, gauge, 3,
      <<"The lock of this class that was waited for the most: a table, a process or a number.">>},
     {'beam.write_concurrency', 'WRITE CONC', text, gauge, 7,
      <<"The write_concurrency of the contended ETS table.">>}];
of_table(threads) ->
    [{'beam.busy', 'BUSY%', percent, gauge, 1,
      <<"The share of time that it worked, without spinning.">>},
     {'beam.in_gc', 'GC%', percent, gauge, 1, <<"The share of time that it collected.">>},
     {'beam.run_queue', 'RUNQ', count, gauge, 1,
      <<"Processes and ports that wait for this scheduler.">>}];
of_table(stores) ->
    [{'beam.binary_bytes', 'BINARIES', bytes, gauge, 3,
      <<"Shared binaries that it holds besides its size; estimated above 200 entries.">>},
     {'beam.largest', 'LARGEST', text, gauge, 3, <<"The largest table of this owner.">>},
     {'beam.type', 'TYPE', text, gauge, 4, <<"set, ordered_set, bag or duplicate_bag.">>},
     {'beam.write_concurrency', 'WRITE CONC', text, gauge, 4,
      <<"Whether writers lock only a part of the table.">>},
     {'beam.read_concurrency', 'READ CONC', text, gauge, 5,
      <<"Whether its lock favours readers.">>},
     {'beam.protection', 'ACCESS', text, gauge, 6, <<"public, protected or private.">>}];
of_table(beam_backlogs) ->
    [{'beam.mailbox', 'MSGQ', count, gauge, 1, <<"Messages waiting in its mailbox.">>},
     {'beam.backlog_ns', 'FOR', ns, gauge, 4,
      <<"For how long it has been seen with 500 messages or more.">>},
     {'beam.running', 'RUNNING%', percent, gauge, 3, <<"The share of samples in which it ran.">>},
     {'beam.running_in', 'RUNS IN', text, gauge, 2, <<"Where it ran the most.">>},
     {'beam.waiting_in', 'WAITS IN', text, gauge, 2, <<"Where it waited the most.">>},
     {'beam.unmatched', 'UNMATCHED%', percent, gauge, 6,
      <<"The share of samples in which it waited in a receive that matches none of its mail.">>},
     {'beam.stack', 'STACK', stack, gauge, 9, <<"Its commonest stack.">>}];
of_table(beam_restarts) ->
    [{'beam.restarts', 'RESTARTS', count, counter, 1,
      <<"How often it was restarted while watched.">>},
     {'beam.supervisor', 'SUPERVISOR', text, gauge, 3, <<"The supervisor that logged it.">>},
     {'beam.exit_reason', 'REASON', text, gauge, 2, <<"The tag of its last exit reason.">>},
     {'beam.crash_site', 'CRASHED IN', text, gauge, 2, <<"Where it last crashed.">>},
     {'beam.stack', 'STACK', stack, gauge, 9, <<"The stack of its last crash.">>}];
of_table(beam_allocators) ->
    [{'beam.carrier_bytes', 'CARRIERS', bytes, gauge, 1,
      <<"What it has taken from the system, not all of which need be resident.">>},
     {'beam.block_bytes', 'IN USE', bytes, gauge, 1, <<"The blocks in use in its carriers.">>},
     {'beam.unused_bytes', 'UNUSED', bytes, gauge, 1, <<"The rest of its carriers.">>}];
of_table(beam_atom_makers) ->
    [{'beam.traced_calls', 'CALLS SEEN', count, counter, 1,
      <<"Its calls in the moments that were traced; the atom may have existed.">>},
     {'beam.maker', 'CALLS', text, gauge, 2, <<"The function that makes the atom.">>},
     {'beam.process', 'PROCESS', text, gauge, 3, <<"The last process that ran it.">>}].
